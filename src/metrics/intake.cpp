#include "metrics/intake.hpp"

#include <poolwright/error.hpp>

#include <algorithm>
#include <utility>

#include "document/folder.hpp"
#include "document/text.hpp"
#include "metrics/line_format.hpp"
#include "metrics/table_layout.hpp"
#include "support/monitor.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

namespace fs = std::filesystem;

/// Empty unless the bytes are UTF-16, as PowerShell saves a command's output.
std::string utf16_mark_of(std::string_view bytes) {
  if (bytes.size() < 2) return "";
  if (bytes.starts_with("\xFE\xFF") || bytes[0] == '\0') return "\xFE\xFF";
  return bytes.starts_with("\xFF\xFE") || bytes[1] == '\0' ? "\xFF\xFE" : "";
}

/// Its usual table, or that of `dmon` or `pmon`.
bool is_smi_screen(std::string_view text) {
  for (int line = 0; line < 4; ++line) {
    const std::string_view one = trim(take_until(text, '\n'));
    if (one.starts_with("| NVIDIA-SMI ") || matches_glob("#* gpu * sm * mem *", one)) return true;
  }
  return false;
}

class PathReader {
 public:
  PathReader(detail::MetricsState& state, const Control* control) : state_(state), monitor_(control) {
    monitor_.set_stage("reading metrics");
  }

  void read(const std::string& path) {
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) {
      total_ = size_of(path);
      if (Source other{path}; !read_metrics(other, false)) state_.others.push_back(std::move(other));
      return;
    }
    const FolderListing listing = search_folder(path);
    std::vector<std::string> files = listing.files;
    files.insert(files.end(), listing.other_files.begin(), listing.other_files.end());
    std::ranges::sort(files);
    for (const std::string& file : files) total_ += size_of(file);
    Source rest{path};
    for (const std::string& file : files) {
      Source one{file};
      if (read_metrics(one, true)) rest.except.push_back(file);
    }
    const auto is_metrics = [&](const std::string& file) {
      return std::ranges::binary_search(rest.except, file);
    };
    if (!listing.charts.empty() || !std::ranges::all_of(listing.files, is_metrics)) {
      state_.others.push_back(std::move(rest));
    } else if (rest.except.empty()) {
      throw InputError({.code = "no-metrics",
                        .place = {path},
                        .message = "this folder holds no metrics and no manifests",
                        .remedy = "check the path, and unpack any files that are compressed"});
    }
  }

 private:
  static double size_of(const std::string& file) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(file, error);
    return error ? 0 : static_cast<double>(size);
  }

  /// False if it is not metrics. A pipe cannot be read again, so then its text is put in `file`.
  bool read_metrics(Source& file, bool in_folder) {
    std::error_code ignored;
    const bool regular = fs::is_regular_file(file.name, ignored);
    const fs::path identity = canonical_path(file.name);
    if (regular && state_.files.contains(identity)) return true;
    MetricsStream stream(file.name, in_folder, state_.readings);
    read_blocks(file.name, [&](std::string_view block) {
      done_ += static_cast<double>(block.size());
      if (total_ > 0) monitor_.set_done(std::min(done_ / total_, 1.0));
      monitor_.poll();
      stream.take(block);
      return !regular || !stream.is_other();
    });
    std::optional<std::string> other = stream.finish();
    if (!other) {
      state_.files.insert(identity);
      return true;
    }
    if (!regular) file.text = std::move(other);
    return false;
  }

  detail::MetricsState& state_;
  Monitor monitor_;
  double total_ = 0;  ///< Bytes.
  double done_ = 0;
};

}  // namespace

MetricsStream::MetricsStream(std::string name, bool in_folder, GpuReadings& readings)
    : name_(std::move(name)),
      in_folder_(in_folder),
      readings_(readings),
      accepted_before_(readings.accepted) {
  readings_.scrapes.separate();
}

void MetricsStream::take(std::string_view bytes) {
  while (!bytes.empty() && !is_other()) {
    const std::string_view part = bytes.substr(0, block_size - waiting_.size());
    bytes.remove_prefix(part.size());
    if (waiting_.append(part).size() < block_size) return;
    take_block(waiting_, false);
    if (!is_other()) waiting_.clear();
  }
  if (waiting_.append(bytes).size() > largest_file) refuse_large_file(name_);
}

std::optional<std::string> MetricsStream::finish() {
  if (!is_other()) take_block(waiting_, true);
  if (is_other()) return std::move(waiting_);
  format_->finish();
  if (readings_.accepted == accepted_before_) {
    Diagnostic why = format_->why_barren();
    why.place.file = name_;
    readings_.barren.push_back(std::move(why));
  }
  return std::nullopt;
}

void MetricsStream::recognise(std::string_view block, bool last) {
  recognised_ = true;
  utf16_ = utf16_mark_of(block);
  std::string text;
  try {
    text = decode_text(block, name_);
  } catch (const InputError&) {
    return;  // The reader of manifests says that it is binary, or passes over it.
  }
  StreamHead head{text, name_, in_folder_};
  format_ = open_reply(head, readings_);
  if (!last) head.text = head.text.substr(0, head.text.rfind('\n'));
  if (!format_) format_ = open_scrape(head, readings_);
  // A folder may hold prose or scripts, in which anything could pass for a row.
  const std::string ending = lowercase(fs::path(name_).extension().string());
  const bool may_be_table = in_folder_ ? has_table_ending(name_) || ending == ".log" || ending == ".txt"
                                       : ending != ".yaml" && ending != ".yml";
  if (format_ || !may_be_table) return;
  if (!in_folder_ && is_smi_screen(head.text)) {
    throw InputError({.code = "unknown-columns",
                      .place = {name_},
                      .message = "this is nvidia-smi's output for the screen",
                      .remedy = "run `nvidia-smi --query-gpu=timestamp,uuid,name,utilization.gpu,memory.used "
                                "--format=csv -l 5`"});
  }
  format_ = open_metrics_table(head, readings_);
}

void MetricsStream::take_block(std::string_view block, bool last) {
  if (!recognised_) recognise(block, last);
  if (!format_) return;
  if (utf16_.empty()) {
    format_->take(block);
    return;
  }
  // Half of a surrogate pair, or of a line end, waits for the other.
  const std::string bytes = cat(utf16_, block);
  const bool big_endian = bytes[0] == '\xFE';
  const auto high = static_cast<unsigned char>(bytes[bytes.size() - (big_endian ? 2 : 1)]);
  const char low = bytes[bytes.size() - (big_endian ? 1 : 2)];
  const bool waits = !last && ((high & 0xFCU) == 0xD8 || (high == 0 && low == '\r'));
  const std::size_t ready = bytes.size() - (waits ? 2 : 0);
  utf16_ = bytes.substr(0, 2) + bytes.substr(ready);
  format_->take(decode_text(std::string_view(bytes).substr(0, ready), name_));
}

void detail::MetricsState::require_whole(const std::string* continued) const {
  if (spoilt) {
    throw InputError({.code = "spoilt-metrics",
                      .message = "adding to these metrics has failed, so they are incomplete",
                      .remedy = "start again with new ones"});
  }
  if (stream && (continued == nullptr || *continued != stream->name())) {
    throw InputError({.code = "unended-stream",
                      .place = {stream->name()},
                      .message = "this stream has not ended",
                      .remedy = "feed its last bytes, or none, with `last` set"});
  }
}

Metrics::Metrics(const MetricsOptions& options)
    : state_(std::make_unique<detail::MetricsState>(detail::MetricsState{GpuReadings(options)})) {
  check_metrics_columns(options);
}

Metrics::Metrics(Metrics&& other) noexcept = default;
Metrics& Metrics::operator=(Metrics&& other) noexcept = default;
Metrics::~Metrics() = default;

void Metrics::add_path(const std::string& path, const Control* control) {
  state_->require_whole();
  state_->spoilt = true;  // Until it has gone well.
  PathReader(*state_, control).read(path);
  state_->spoilt = false;
}

void Metrics::feed(const std::string& name, std::string_view bytes, bool last, const Control* control) {
  state_->require_whole(&name);
  state_->spoilt = true;
  Monitor monitor(control);
  monitor.set_stage("reading metrics");
  if (!state_->stream) state_->stream.emplace(name, false, state_->readings);
  for (std::size_t at = 0; at <= bytes.size(); at += MetricsStream::block_size) {
    monitor.poll();
    state_->stream->take(bytes.substr(at, MetricsStream::block_size));
  }
  if (last) {
    if (std::optional<std::string> other = state_->stream->finish())
      state_->others.push_back({name, std::move(other)});
    state_->stream.reset();
  }
  state_->spoilt = false;
}

const std::vector<Source>& Metrics::other_sources() const { return state_->others; }

}  // namespace poolwright
