// The folder of reference data that some tests read. It is not part of the project.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>

namespace poolwright::test {

inline std::string shared_path(const std::string& relative) {
  const char* const chosen = std::getenv("POOLWRIGHT_SHARED");  // NOLINT(concurrency-mt-unsafe)
  const std::filesystem::path root = chosen != nullptr ? chosen : POOLWRIGHT_SOURCE_DIR "/../shared";
  return (root / relative).string();
}

/// For `doctest::skip`: true, after saying so, if the file is absent.
inline bool lacks_shared(const std::string& relative) {
  if (std::filesystem::exists(shared_path(relative))) return false;
  std::cerr << "skipping a test that needs " << relative << " from $POOLWRIGHT_SHARED\n";
  return true;
}

}  // namespace poolwright::test
