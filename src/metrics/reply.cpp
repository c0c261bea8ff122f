// Replies of Prometheus's `query` and `query_range`, one or many. Parts are known by their keys, not their
// depth, so a list of replies, or the bare `result` that jq or promtool prints, reads as well.
#include <poolwright/error.hpp>

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "metrics/formats.hpp"
#include "metrics/json_stream.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

struct ReplyPoint {
  std::int64_t time = 0;
  double value = 0;
};

/// Reads `[1700000000.5,"87"]` in its usual spellings, as nearly every byte of a large reply is such a point.
/// Whatever it declines, the general parser reads or refuses.
class PointScanner {
 public:
  explicit PointScanner(std::string_view text) : text_(text) {}

  [[nodiscard]] std::size_t length() const { return at_; }

  bool comma() {
    if (!mark(',')) return false;
    mark(' ');
    return true;
  }

  std::optional<ReplyPoint> point() {
    std::int64_t seconds = 0;
    if (!mark('[') || digits(seconds, 11) == 0) return std::nullopt;
    std::int64_t thousandths = 0;
    if (mark('.')) {
      for (int places = digits(thousandths, 3); places < 3; ++places) thousandths *= 10;
    }
    if (!comma() || !mark('"')) return std::nullopt;
    const std::size_t start = at_;
    std::int64_t whole = 0;
    std::optional<double> value;
    if (digits(whole, 15) > 0 && mark('"')) {
      value = static_cast<double>(whole);
    } else if (const std::size_t end = text_.find('"', at_); end != std::string_view::npos) {
      value = parse_sample_value(text_.substr(start, end - start));
      at_ = end + 1;
    }
    if (!value || !mark(']')) return std::nullopt;
    return ReplyPoint{seconds * 1000 + thousandths, *value};
  }

 private:
  bool mark(char wanted) {
    const bool found = at_ < text_.size() && text_[at_] == wanted;
    at_ += found ? 1 : 0;
    return found;
  }

  int digits(std::int64_t& number, int most) {
    int count = 0;
    for (; count < most && at_ < text_.size() && is_digit(text_[at_]); ++count)
      number = number * 10 + (text_[at_++] - '0');
    return count;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

class ReplyFormat final : public JsonStream {
 public:
  ReplyFormat(const StreamHead& head, GpuReadings& readings)
      : JsonStream(head.file), readings_(readings), in_folder_(head.in_folder) {}

  [[nodiscard]] Diagnostic why_barren() const override {
    if (failure_) return *failure_;
    if (!names_.empty()) return names_.why_barren();
    return {.code = "empty-reply",
            .message = "the reply holds no series, so the query matched nothing",
            .remedy = "check the metric's name, its labels and the time range"};
  }

 private:
  enum class In { envelope, labels, points, point, warnings, ignored };

  [[nodiscard]] In inside() const { return parts_.empty() ? In::envelope : parts_.back(); }

  [[nodiscard]] In part_opened(char bracket) const {
    if (inside() == In::points && bracket == '[') return In::point;
    if (inside() != In::envelope) return In::ignored;
    if (bracket == '{' && key_ == "metric") return In::labels;
    if (bracket == '[' && key_ == "values") return In::points;
    if (bracket == '[' && key_ == "value") return In::point;
    if (key_ == "warnings" || key_ == "infos") return In::warnings;
    return key_.empty() || key_ == "data" || key_ == "result" ? In::envelope : In::ignored;
  }

  void on_open(char bracket) override {
    parts_.push_back(part_opened(bracket));
    key_.clear();
    if (inside() == In::point) cells_.clear();
  }

  void on_key(std::string_view key) override { key_ = key; }

  void on_scalar(std::string_view text) override {
    if (inside() == In::labels) labels_[key_] = text;
    if (inside() == In::point) cells_.emplace_back(text);
    if (inside() == In::points) refuse_point();
    if (inside() == In::warnings) readings_.warnings.insert(cat("Prometheus: ", text));
    if (inside() != In::envelope) return;
    if (key_ == "status" && text == "error") failed_ = true;
    if (key_ == "errorType") error_type_ = text;
    if (key_ == "error") error_ = text;
  }

  void on_close() override {
    const In closed = inside();
    parts_.pop_back();
    key_.clear();
    if (closed == In::point) end_point();
    if (closed == In::labels) labelled_ = true;
    if (closed != In::envelope) return;
    if (labelled_ || !points_.empty()) pass_points_on();
    labels_.clear();
    labelled_ = false;
    series_.reset();
    if (failed_) end_failure();
  }

  std::size_t take_items(std::string_view text) override {
    if (inside() != In::points) return 0;
    PointScanner scanner(text);
    std::size_t length = 0;
    while (const std::optional<ReplyPoint> point = scanner.point()) {
      points_.push_back(*point);
      length = scanner.length();
      if (!scanner.comma()) break;
    }
    if (labelled_) pass_points_on();
    return length;
  }

  void end_point() {
    if (cells_.size() != 2) refuse_point();
    const std::optional<double> seconds = parse_sample_value(cells_[0]);
    const std::optional<std::int64_t> time = seconds ? reading_time(*seconds * 1000) : std::nullopt;
    const std::optional<double> value =
        cells_[1] == "null" ? std::numeric_limits<double>::quiet_NaN() : parse_sample_value(cells_[1]);
    if (!time || !value) refuse_point();
    points_.push_back({*time, *value});
  }

  /// Points wait only while their labels are yet to come.
  void pass_points_on() {
    if (!series_) series_ = names_.open(labels_, true, readings_);
    if (*series_ != nullptr) {
      const Place& here = place();
      for (const ReplyPoint& point : points_) readings_.add(**series_, point.time, point.value, here);
    }
    points_.clear();
  }

  /// In a folder the other replies stand, and the time that this one was for is absent.
  void end_failure() {
    failed_ = false;
    failure_ = {.code = "prometheus-error",
                .place = {place().file},
                .field = std::exchange(error_type_, ""),
                .message = cat("the server answered with an error: ", std::exchange(error_, "")),
                .remedy = "mend the query, and save its reply again"};
    if (!in_folder_) throw InputError(*failure_);
    readings_.warnings.insert(cat(place().file, ": ", failure_->message));
  }

  [[noreturn]] void refuse_point() {
    refuse("bad-sample", "this point is not [seconds, \"number\"]",
           "give the reply of /api/v1/query or /api/v1/query_range unchanged");
  }

  GpuReadings& readings_;
  bool in_folder_;
  MetricNames names_;
  std::vector<In> parts_;
  std::string key_;  ///< Of the value to come; empty in a list.

  Labels labels_;
  bool labelled_ = false;
  std::optional<GpuSeries*> series_;  ///< Once it is opened. Null if it is of no use.
  std::vector<ReplyPoint> points_;
  std::vector<std::string> cells_;

  bool failed_ = false;
  std::string error_type_;
  std::string error_;
  std::optional<Diagnostic> failure_;
};

}  // namespace

std::unique_ptr<MetricsFormat> open_reply(const StreamHead& head, GpuReadings& readings) {
  std::string_view text = trim(head.text);
  if (!text.starts_with('{') && !text.starts_with('[')) return nullptr;
  text = text.substr(0, text.find("\"apiVersion\""));
  const auto has = [&](std::string_view key) {
    return text.find(cat('"', key, '"')) != std::string_view::npos;
  };
  const bool series = (has("metric") || has("result")) && (has("values") || has("value"));
  const bool enveloped = has("resultType") || has("errorType") || (has("status") && has("error"));
  if (has("kind") && !enveloped && !has("__name__")) return nullptr;
  return series || enveloped ? std::make_unique<ReplyFormat>(head, readings) : nullptr;
}

}  // namespace poolwright
