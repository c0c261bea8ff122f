// From bytes, cut anywhere, to the reader of their format.
#pragma once

#include <poolwright/read.hpp>
#include <poolwright/usage.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/formats.hpp"
#include "metrics/readings.hpp"

namespace poolwright {

/// One file or stream. It is passed on in blocks of one size, so no result can depend on how it was cut.
class MetricsStream {
 public:
  static constexpr std::size_t block_size = std::size_t{1} << 16U;

  MetricsStream(std::string name, bool in_folder, GpuReadings& readings);

  void take(std::string_view bytes);
  /// Returns its bytes if it is not metrics.
  std::optional<std::string> finish();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Whether enough has come to show that it is not metrics.
  [[nodiscard]] bool is_other() const { return recognised_ && !format_; }

 private:
  void take_block(std::string_view block, bool last);
  void recognise(std::string_view block, bool last);

  std::string name_;
  bool in_folder_;
  GpuReadings& readings_;
  std::int64_t accepted_before_;
  std::string waiting_;  ///< Less than a block; or all so far, if it is not metrics.
  bool recognised_ = false;
  std::unique_ptr<MetricsFormat> format_;
  std::string utf16_;  ///< If it is UTF-16: the byte order mark, then any unit that waits for its partner.
};

struct detail::MetricsState {
  GpuReadings readings;
  std::vector<Source> others{};
  std::set<std::filesystem::path> files{};  ///< Those read as metrics.
  std::optional<MetricsStream> stream{};    ///< One that is being fed.
  bool spoilt = false;

  /// Throws InputError if adding has failed, or a stream other than `continued` has not ended.
  void require_whole(const std::string* continued = nullptr) const;
};

}  // namespace poolwright
