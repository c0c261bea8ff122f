// A format that is read line by line.
#pragma once

#include <poolwright/error.hpp>

#include <algorithm>
#include <climits>
#include <string>
#include <string_view>
#include <utility>

#include "document/text.hpp"
#include "metrics/formats.hpp"

namespace poolwright {

class LineFormat : public MetricsFormat {
 public:
  explicit LineFormat(const std::string& file) : place_{file} {}

  void take(std::string_view bytes) final {
    while (!bytes.empty()) {
      if (std::exchange(after_return_, false) && bytes.front() == '\n') bytes.remove_prefix(1);
      std::string_view line = bytes.substr(0, bytes.find('\n'));
      line = line.substr(0, line.find('\r'));
      if (line.size() == bytes.size()) break;
      after_return_ = bytes[line.size()] == '\r';
      bytes.remove_prefix(line.size() + 1);
      pass_on(partial_.empty() ? line : partial_.append(line), true);
      partial_.clear();
    }
    if (partial_.append(bytes).size() > longest_line)
      refuse("too-large", "the next line is longer than 16 MiB", "check that this is a file of metrics");
  }

  void finish() override {
    if (!partial_.empty()) pass_on(partial_, false);
  }

 protected:
  static constexpr std::size_t longest_line = std::size_t{1} << 24U;

  /// A line that is not `ended` is the last, and its writer may have been stopped in the middle of it.
  virtual void take_line(std::string_view line, bool ended) = 0;

  [[nodiscard]] const Place& place() const { return place_; }
  [[noreturn]] void refuse(std::string code, std::string message, std::string remedy,
                           std::string field = "") const {
    throw InputError({std::move(code), place_, "", std::move(field), std::move(message), std::move(remedy)});
  }

 private:
  void pass_on(std::string_view line, bool ended) {
    place_.line = std::min(place_.line, INT_MAX - 1) + 1;
    // Joined files have them in the middle.
    if (line.starts_with(utf8_mark)) line.remove_prefix(utf8_mark.size());
    take_line(line, ended);
  }

  Place place_;
  std::string partial_;
  bool after_return_ = false;
};

}  // namespace poolwright
