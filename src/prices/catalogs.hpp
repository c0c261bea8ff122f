// From the catalogs that the options name to those of a scenario.
#pragma once

#include <poolwright/read.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "catalog/home.hpp"
#include "prices/price_file.hpp"

namespace poolwright {

class CatalogReader {
 public:
  /// The options must outlive it. Throws InputError if their `today` is no date.
  explicit CatalogReader(const ReadOptions& options);

  /// Adds a built-in catalog, all of them, or a file. Throws InputError.
  void add(const std::string& entry);
  /// Adds a file's text, from decode_text. `modified` dates its prices if it has no dates and is old.
  void add_text(std::string_view text, const std::string& name,
                std::optional<std::chrono::sys_days> modified = {});

  /// One for each cloud, and at least one. The input's cloud, if it has one, comes first. Throws InputError.
  [[nodiscard]] std::vector<Catalog> finish(const Home& home) const;

 private:
  /// A built-in catalog, which is only expanded if it must be, or a file's part for one cloud.
  struct Entry {
    Cloud cloud;
    const PriceFile* file = nullptr;
  };

  [[nodiscard]] Catalog catalog_for(Cloud cloud, const std::string& wanted,
                                    const std::string& home_region) const;

  const ReadOptions* options_;
  std::chrono::sys_days today_;
  std::deque<PriceFile> files_;
  std::vector<Entry> entries_;
};

}  // namespace poolwright
