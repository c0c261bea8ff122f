// The replies of the three metrics APIs, as `kubectl get --raw` and `kubectl get podmetrics` give them.
#include <array>

#include "read/objects.hpp"
#include "read/times.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Unlike a resource, it may be negative.
std::int64_t read_metric_number(const Field& field) {
  const std::optional<Quantity> value = parse_quantity(field.required().word());
  return saturate(value ? *value : field.quantity());
}

/// Such as `15.021s`. It is compared with whole seconds, so rounding up changes no answer.
std::optional<std::int64_t> parse_sample_window(const std::string& text) {
  if (text.ends_with("ms")) return 1;
  const std::size_t point = text.find('.');
  if (point == std::string::npos || !text.ends_with('s')) return parse_setting_span(text);
  const std::optional<std::int64_t> whole = parse_setting_span(text.substr(0, point) + 's');
  return whole ? std::optional(*whole + 1) : std::nullopt;
}

void read_pod_metrics(const Object& object, Objects& into) {
  detail::ScalerReadings::OfPod& reading = into.readings.pods[object.name];
  reading.seconds = read_instant(object.root["timestamp"]);
  reading.window_seconds = parse_sample_window(object.root["window"].text()).value_or(reading.window_seconds);
  for (const Field& container : object.root["containers"].items()) {
    auto& usage = reading.containers[container["name"].text()];
    for (const auto& [name, amount] : container["usage"].quantities()) usage[name] = saturate(amount);
  }
}

void read_custom_metric(const Object& object, Objects& into) {
  const Field& root = object.root;
  const Field subject = root["describedObject"].required();
  const std::string kind = subject["kind"].required().text();
  std::string space = subject[kind == "Namespace" ? "name" : "namespace"].text();
  if (space.empty()) space = "default";
  into.readings.values.push_back(
      {(root["metricName"] ? root["metricName"] : root["metric"]["name"]).required().text(),
       cat(space, '/', kind, '/', subject["name"].required().text()),
       {},
       read_metric_number(root["value"])});
}

void read_external_metric(const Object& object, Objects& into) {
  const Field& root = object.root;
  into.readings.values.push_back({root["metricName"].required().text(), "", root["metricLabels"].labels(),
                                  read_metric_number(root["value"])});
}

}  // namespace

bool is_metric_value(std::string_view kind) { return kind == "MetricValue" || kind == "ExternalMetricValue"; }

std::span<const KindReader> reading_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"metrics.k8s.io/v1beta1", "PodMetrics", true, read_pod_metrics},
      {"custom.metrics.k8s.io/v1beta2", "MetricValue", false, read_custom_metric},
      {"custom.metrics.k8s.io/v1beta1", "MetricValue", false, read_custom_metric},
      {"external.metrics.k8s.io/v1beta1", "ExternalMetricValue", false, read_external_metric},
  });
  return kinds;
}

}  // namespace poolwright
