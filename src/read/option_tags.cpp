#include "read/option_tags.hpp"

#include "document/field.hpp"
#include "model/names.hpp"
#include "model/quantity.hpp"
#include "support/calendar.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

std::optional<double> read_threshold_tag(const Field& tag, const std::string& text) {
  const std::optional<std::int64_t> millionths = parse_millionths(text);
  if (millionths && *millionths >= 0 && *millionths <= 1'000'000)
    return static_cast<double>(*millionths) / 1e6;
  tag.not_modelled(
      cat(quote(text), " is not from 0 to 1, so the cluster's threshold is used; write 50% as 0.5"));
  return std::nullopt;
}

}  // namespace

void read_option_tags(const Field& tags, GroupSettings& settings) {
  const std::string prefix = cat(template_tag_prefix, "autoscaling-options/");
  for (const auto& [key, text] : settings.tags) {
    if (!key.starts_with(prefix)) continue;
    const std::string option = key.substr(prefix.size());
    if (option == "scaledownutilizationthreshold") {
      settings.scale_down_utilization_threshold = read_threshold_tag(tags[key], text);
    } else if (option == "scaledowngpuutilizationthreshold") {
      settings.scale_down_gpu_utilization_threshold = read_threshold_tag(tags[key], text);
    } else if (option != "scaledownunneededtime") {
      tags[key].not_modelled("this option is not modelled for one group: the cluster's setting is used");
    } else if (const std::optional<std::int64_t> seconds = parse_span(text)) {
      settings.scale_down_unneeded_seconds = seconds;
    } else {
      tags[key].not_modelled(
          cat(quote(text), R"( is not a length of time, so the cluster's is used; write one such as "5m")"));
    }
  }
}

}  // namespace poolwright
