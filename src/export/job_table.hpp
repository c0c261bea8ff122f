#pragma once

#include <poolwright/model/job.hpp>

#include <span>
#include <string>

namespace poolwright {

/// A job that was read from a table, and labels to add to its node selector.
struct JobRow {
  const Job* job = nullptr;
  const Labels* selector = nullptr;
};

/// CSV in the documented form, which needs no option to be read back. Columns that no row uses are left out.
/// Text that a spreadsheet would take for a formula gets an apostrophe before it.
std::string to_job_table(std::span<const JobRow> rows);

}  // namespace poolwright
