// HorizontalPodAutoscalers of every version. What the API server would refuse is refused.
#include <array>

#include "document/field.hpp"
#include "model/names.hpp"
#include "model/scaling.hpp"
#include "read/constraints.hpp"
#include "read/objects.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

using MetricTargetType = ScalingMetric::TargetType;
using MetricOrigin = ScalingMetric::Source;

/// A name that becomes one part of a URL's path.
std::string read_path_segment(const Field& field) {
  std::string name = field.required().text();
  if (name == "." || name == ".." || name.find_first_of("/%") != std::string::npos)
    field.fail("bad-value", "this cannot be `.` or `..`, or hold `/` or `%`",
               "write the bare name; adapters take `|` for `/`");
  return name;
}

/// The places in which a metric may give its target.
struct TargetFields {
  Field whole;
  Field utilization;
  Field average;
  Field value;
};

/// `v2beta1`, and the annotation of `v1`, have no `target` block but for an Object's reference.
TargetFields target_fields_of(const Field& block, MetricOrigin source, bool flat) {
  if (flat) {
    return {block, block["targetAverageUtilization"],
            block[source == MetricOrigin::object ? "averageValue" : "targetAverageValue"],
            block["targetValue"]};
  }
  const Field target = block["target"].required();
  target.note_unknown_keys("type averageUtilization averageValue value");
  static_cast<void>(target["type"].required().choice(target_type_words));
  // Even an amount that the controller never reads must be valid.
  static_cast<void>(target["averageUtilization"].integer(1, 1));
  for (const char* key : {"averageValue", "value"}) {
    if (target[key]) read_scaling_target(target[key]);
  }
  return {target, target["averageUtilization"], target["averageValue"], target["value"]};
}

// But for an Object, the controller goes by which field is set, whatever `type` says.
void read_metric_target(const TargetFields& fields, ScalingMetric& metric) {
  const bool of_resource = is_of_resource(metric);
  const Field& other = of_resource ? fields.utilization : fields.value;
  const bool has_other = other && metric.source != MetricOrigin::pods;
  bool average = static_cast<bool>(fields.average);
  if (metric.source == MetricOrigin::object && fields.whole["type"]) {
    average = fields.whole["type"].text() == "AverageValue";
  } else if (average && has_other && metric.source != MetricOrigin::object) {
    other.fail("bad-value", "a metric cannot have two targets", "remove this, or the average value");
  }
  if (average ? !fields.average : !has_other) {
    const char* const choice =
        of_resource ? "`averageUtilization` or `averageValue`" : "`value` or `averageValue`";
    fields.whole.fail("missing-field", "the metric has no target that its source and type can use",
                      cat("set ", metric.source == MetricOrigin::pods ? "`averageValue`" : choice));
  }
  const MetricTargetType other_type = of_resource ? MetricTargetType::utilization : MetricTargetType::value;
  metric.target_type = average ? MetricTargetType::average_value : other_type;
  metric.target = metric.target_type == MetricTargetType::utilization
                      ? other.integer(0, 1)
                      : read_scaling_target(average ? fields.average : other);
}

ScalingMetric read_hpa_metric(const Field& entry, bool flat) {
  entry.required().note_unknown_keys("type resource containerResource pods object external");
  ScalingMetric metric{.source = entry["type"].required().choice(scaling_source_words),
                       .place = entry.place()};
  std::string key = entry["type"].text();
  key.front() = lowercase(key).front();
  const Field block = entry[key].required();
  for (const char* other : {"resource", "containerResource", "pods", "object", "external"}) {
    if (other != key && entry[other])
      entry[other].fail("bad-value", "a metric has one source", "make this a metric of its own");
  }
  if (is_of_resource(metric)) {
    metric.name = block["name"].required().word();
  } else if (flat) {
    metric.name = block["metricName"].required().word();
    metric.selector =
        read_label_selector(block[metric.source == MetricOrigin::external ? "metricSelector" : "selector"]);
  } else {
    metric.name = read_path_segment(block["metric"]["name"]);
    metric.selector = read_label_selector(block["metric"]["selector"]);
  }
  if (metric.source == MetricOrigin::container_resource) metric.of = block["container"].required().word();
  if (metric.source == MetricOrigin::object) {
    const Field object = block[flat ? "target" : "describedObject"].required();
    metric.of = cat(read_path_segment(object["kind"]), '/', read_path_segment(object["name"]));
  }
  read_metric_target(target_fields_of(block, metric.source, flat), metric);
  return metric;
}

/// In the annotation of `v1`, the keys begin with capitals.
Field either_case(const Field& block, std::string key) {
  if (block[key]) return block[key];
  key.front() = static_cast<char>(key.front() - 'a' + 'A');
  return block[key] ? block[key] : block[cat(lowercase(key).front(), key.substr(1))];
}

void read_scaling_rules(const Field& block, ScalingRules& rules) {
  using Select = ScalingRules::Select;
  constexpr auto selects = std::to_array<std::pair<std::string_view, Select>>(
      {{"Max", Select::max}, {"Min", Select::min}, {"Disabled", Select::disabled}});
  constexpr auto is_percent =
      std::to_array<std::pair<std::string_view, bool>>({{"Pods", false}, {"Percent", true}});
  block.note_unknown_keys("stabilizationWindowSeconds selectPolicy policies tolerance");
  rules.stabilization_window_seconds =
      either_case(block, "stabilizationWindowSeconds").integer(rules.stabilization_window_seconds, 0, 3600);
  if (const Field select = either_case(block, "selectPolicy")) rules.select = select.choice(selects);
  if (const Field tolerance = either_case(block, "tolerance"))
    rules.tolerance = saturate(tolerance.quantity());
  const Field policies = either_case(block, "policies");
  if (!policies) return;
  rules.policies.clear();
  for (const Field& one : policies.required().items()) {
    one.note_unknown_keys("type value periodSeconds");
    rules.policies.push_back({either_case(one, "value").required().integer(0, 1),
                              either_case(one, "type").required().choice(is_percent),
                              either_case(one, "periodSeconds").required().integer(0, 1, 1800)});
  }
}

/// What a later version has beyond this one, the API server keeps as JSON in an annotation.
Field kept_in_annotation(const Object& object, std::string_view key) {
  Field text = object.root["metadata"]["annotations"][cat("autoscaling.alpha.kubernetes.io/", key)];
  if (!text.has_content()) return text;
  auto wrapped = std::make_shared<Node>(*text.node());
  wrapped->text = cat("{\"", key, "\": ", text.text(), '}');
  const Field parsed = embedded_yaml(text.holding(wrapped))[key];
  if (!parsed) text.fail("bad-value", "this is not JSON", "correct it, or write the HPA as autoscaling/v2");
  return parsed;
}

bool is_made_by_keda(const Object& object, const ObjectIndex& index) {
  return std::ranges::any_of(object.root["metadata"]["ownerReferences"].items(), [&](const Field& owner) {
    return owner["kind"].text() == "ScaledObject" &&
           index.find({"keda.sh", "ScaledObject",
                       cat(namespace_in(object.name), '/', owner["name"].text())}) != nullptr;
  });
}

void read_hpa(const Object& object, Objects& into) {
  if (is_made_by_keda(object, into.index)) return;
  const bool first = object.api_version == "autoscaling/v1";
  const bool flat = first || object.api_version == "autoscaling/v2beta1";
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(cat("scaleTargetRef minReplicas maxReplicas ",
                             first ? "targetCPUUtilizationPercentage" : "metrics", flat ? "" : " behavior"));
  ScalerDraft draft = scaler_draft_of(object, spec["scaleTargetRef"]);
  for (const char* key : {"kind", "name"}) read_path_segment(spec["scaleTargetRef"][key]);
  PodScaler& scaler = draft.scaler;
  scaler.min_replicas = spec["minReplicas"].integer(1);
  scaler.max_replicas =
      spec["maxReplicas"].required().integer(0, std::max<std::int64_t>(scaler.min_replicas, 1));
  for (const Field& entry : (first ? kept_in_annotation(object, "metrics") : spec["metrics"]).items())
    scaler.metrics.push_back(read_hpa_metric(entry, flat));
  const Field percent = spec["targetCPUUtilizationPercentage"];
  if ((first && percent) || scaler.metrics.empty())
    scaler.metrics.push_back({.target = first ? percent.integer(80, 1) : 80, .place = percent.place()});
  scaler.behavior =
      read_scaling_behavior(flat ? kept_in_annotation(object, "behavior").muted() : spec["behavior"]);
  if (scaler.min_replicas == 0) {
    if (std::ranges::all_of(scaler.metrics, is_per_pod)) {
      spec["minReplicas"].fail("bad-value", "an HPA cannot wake pods by their own metrics",
                               "write 1 or more, or add an Object or External metric");
    }
    spec["minReplicas"].not_modelled(
        "the feature gate HPAScaleToZero is taken to be on; without it 0 is refused");
  }
  into.scalers.push_back(std::move(draft));
}

}  // namespace

std::int64_t read_scaling_target(const Field& field) {
  const std::int64_t target = saturate(field.required().quantity());
  if (target == 0) field.fail("bad-value", "a target cannot be zero", "write what one replica should have");
  return target;
}

std::optional<ScalingBehavior> read_scaling_behavior(const Field& field) {
  if (!field) return std::nullopt;
  field.note_unknown_keys("scaleUp scaleDown");
  ScalingBehavior behavior;
  read_scaling_rules(either_case(field, "scaleUp"), behavior.up);
  read_scaling_rules(either_case(field, "scaleDown"), behavior.down);
  return behavior;
}

std::span<const KindReader> hpa_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"autoscaling/v2", "HorizontalPodAutoscaler", true, read_hpa},
      {"autoscaling/v1", "HorizontalPodAutoscaler", true, read_hpa},
      {"autoscaling/v2beta1", "HorizontalPodAutoscaler", true, read_hpa},
  });
  return kinds;
}

}  // namespace poolwright
