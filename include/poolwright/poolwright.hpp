// The whole C++ interface. Link `poolwright::core`.
#pragma once

#include <poolwright/check.hpp>
#include <poolwright/decide.hpp>
#include <poolwright/error.hpp>
#include <poolwright/export.hpp>
#include <poolwright/inspect.hpp>
#include <poolwright/plan.hpp>
#include <poolwright/read.hpp>
#include <poolwright/select.hpp>
#include <poolwright/simulate.hpp>
#include <poolwright/tune.hpp>
#include <poolwright/usage.hpp>
#include <poolwright/verify.hpp>
