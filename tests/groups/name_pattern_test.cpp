#include "support/name_pattern.hpp"

#include <doctest/doctest.h>

using poolwright::compile_name_pattern;

TEST_CASE("a pattern matches any part of a name, unless it is anchored") {
  const auto matches = [](const char* pattern, const char* name) {
    return compile_name_pattern(pattern).value()(name);
  };
  CHECK(matches("spot", "gpu-spot-1a"));
  CHECK(matches("^cpu|1a$", "gpu-spot-1a"));
  CHECK(matches("^gpu-[a-z]{3,4}-\\d", "gpu-spot-1a"));
  CHECK(matches("", "gpu"));
  CHECK_FALSE(matches("^spot", "gpu-spot-1a"));
  CHECK_FALSE(matches("spot$", "gpu-spot-1a"));
}

TEST_CASE("matching neither backtracks nor recurses along the name") {
  const auto nested = compile_name_pattern("([a-z0-9]+-?)+spot").value();
  CHECK_FALSE(nested("eks-production-gpu-workers-ondemand-us-east-1a"));
  CHECK(compile_name_pattern(".*spot.*").value()(std::string(100'000, 'a') + "spot"));
}

TEST_CASE("a pattern that Go would refuse, or that is huge when spelled out, is not compiled") {
  for (const char* pattern :
       {"a)(b", "(a)\\1", "a(?=b)", "(){30000}", "((a{30}){30}){30}", "a{40}{40}", "a{40}?{40}"})
    CHECK_MESSAGE(!compile_name_pattern(pattern), pattern);
  CHECK_FALSE(compile_name_pattern(std::string(1001, 'a')));
}
