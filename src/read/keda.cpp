// KEDA's ScaledObjects. Each trigger becomes the metric that KEDA would give its HPA.
#include <array>

#include "document/field.hpp"
#include "model/cron.hpp"
#include "model/scaling.hpp"
#include "read/objects.hpp"
#include "read/times.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

/// Where a type of trigger has its target, and the target if it gives none.
struct TriggerKey {
  std::string_view type;
  std::string_view key;
  std::int64_t usual = 0;
};

/// A type's first row has its default. Rows without a type are tried for any.
constexpr auto trigger_keys = std::to_array<TriggerKey>({
    {"activemq", "targetQueueSize", 10},
    {"apache-kafka", "lagThreshold", 10},
    {"artemis-queue", "queueLength", 10},
    {"aws-dynamodb-streams", "shardCount", 2},
    {"aws-kinesis-stream", "shardCount", 2},
    {"aws-sqs-queue", "queueLength", 5},
    {"azure-blob", "blobCount", 5},
    {"azure-eventhub", "unprocessedEventThreshold", 64},
    {"azure-pipelines", "targetPipelinesQueueLength", 1},
    {"azure-queue", "queueLength", 5},
    {"azure-servicebus", "messageCount", 5},
    {"gcp-pubsub", "value", 10},
    {"gcp-pubsub", "subscriptionSize"},
    {"github-runner", "targetWorkflowQueueLength", 1},
    {"kafka", "lagThreshold", 10},
    {"nats-jetstream", "lagThreshold", 10},
    {"pulsar", "msgBacklogThreshold", 10},
    {"rabbitmq", "queueLength", 20},
    {"redis", "listLength", 5},
    {"", "pendingEntriesCount"},
    {"", "streamLength"},
    {"", "lagCount"},
    {"", "targetObjectCount"},
    {"", "thresholdValue"},
    {"", "threshold"},
    {"", "targetValue"},
    {"", "targetMetricValue"},
    {"", "targetQueryValue"},
    {"", "targetQueueSize"},
    {"", "lagThreshold"},
    {"", "listLength"},
    {"", "queueLength"},
    {"", "queryValue"},
    {"", "value"},
});

/// Returns false if the trigger gives no target, and its type has no known default.
bool read_trigger_target(const Field& metadata, std::string_view type, ScalingMetric& metric) {
  const auto is_given = [&](const TriggerKey& row) {
    return (row.type.empty() || row.type == type) && metadata[row.key].has_content();
  };
  const auto* const given = std::ranges::find_if(trigger_keys, is_given);
  const auto* const own = std::ranges::find(trigger_keys, type, &TriggerKey::type);
  metric.target = own == trigger_keys.end() ? 0 : own->usual * 1000;
  if (given != trigger_keys.end()) metric.target = read_scaling_target(metadata[given->key]);
  // Each type has one such key, named after its target's.
  for (const auto& [key, value] : metadata.entries()) {
    if (key.starts_with("activation") && value.has_content() && !key.ends_with("FromEnv"))
      metric.activation = saturate(value.quantity());
  }
  return metric.target > 0;
}

void read_resource_trigger(const Field& trigger, ScalingMetric& metric) {
  const Field metadata = trigger["metadata"].required();
  const Field target_type =
      trigger["metricType"] || !metadata["type"] ? trigger["metricType"] : metadata["type"];
  metric.target_type = target_type.required().choice(std::span(target_type_words).first(2));
  metric.name = trigger["type"].text();
  metric.of = metadata["containerName"].word();
  metric.source =
      metric.of.empty() ? ScalingMetric::Source::resource : ScalingMetric::Source::container_resource;
  metric.target = metric.target_type == ScalingMetric::TargetType::utilization
                      ? metadata["value"].required().integer(0, 1)
                      : read_scaling_target(metadata["value"]);
}

ScalingMetric::Cron read_cron_trigger(const Field& metadata) {
  for (const char* key : {"start", "end"}) {
    if (Cron::parse(metadata[key].required().word())) continue;
    metadata[key].fail("bad-value", cat(quote(metadata[key].text()), " is not a cron schedule"),
                       "write five fields, such as `0 8 * * 1-5`");
  }
  const std::string zone = metadata["timezone"].text();
  if (!zone.ends_with("UTC") && !zone.ends_with("GMT") && !zone.empty())
    metadata["timezone"].not_modelled(
        "time zones are not modelled: these hours are taken as UTC, as a load's are");
  return {metadata["start"].text(), metadata["end"].text(),
          metadata["desiredReplicas"].required().integer(0)};
}

/// KEDA serves a trigger as `s`, its place, `-` and more, and lists the whole names in the status.
std::string served_name_of(const Field& root, std::size_t index) {
  std::string start = cat('s', index, '-');
  for (const Field& name : root["status"]["externalMetricNames"].items()) {
    if (name.text().starts_with(start)) return name.text();
  }
  return start;
}

void add_trigger(const Field& trigger, std::size_t index, const Field& root, PodScaler& scaler) {
  trigger.required().note_unknown_keys("type name metadata metricType authenticationRef useCachedMetrics");
  const std::string type = trigger["type"].required().word();
  ScalingMetric metric{
      .source = ScalingMetric::Source::external,
      .name = trigger["name"].has_content() ? trigger["name"].text() : cat('s', index, '-', type),
      .target_type = ScalingMetric::TargetType::average_value,
      .place = trigger.place()};
  if (type == "cpu" || type == "memory") {
    read_resource_trigger(trigger, metric);
  } else if (type == "cron") {
    metric.cron = read_cron_trigger(trigger["metadata"].required());
    metric.target = 1000;
  } else if (read_trigger_target(trigger["metadata"], type, metric)) {
    if (trigger["metricType"])
      metric.target_type = trigger["metricType"].choice(std::span(target_type_words).last(2));
    metric.of = served_name_of(root, index);
    metric.query = cat(trigger["metadata"]["query"].text(), trigger["metadata"]["mode"].text());
  } else {
    trigger["type"].not_modelled(
        "this trigger's target is not known, so it is left out; give it as `threshold`");
    return;
  }
  scaler.metrics.push_back(std::move(metric));
}

KedaSettings::Fallback read_fallback(const Field& field) {
  using Mode = KedaSettings::Fallback::Mode;
  constexpr auto modes =
      std::to_array<std::pair<std::string_view, Mode>>({{"static", Mode::fixed},
                                                        {"currentReplicas", Mode::current},
                                                        {"currentReplicasIfHigher", Mode::current_if_higher},
                                                        {"currentReplicasIfLower", Mode::current_if_lower}});
  field.note_unknown_keys("failureThreshold replicas behavior");
  return {field["failureThreshold"].required().integer(0), field["replicas"].required().integer(0),
          field["behavior"] ? field["behavior"].choice(modes) : Mode::fixed};
}

KedaSettings read_keda_settings(const Field& root, std::int64_t min_replicas) {
  const Field spec = root["spec"];
  const Field annotations = root["metadata"]["annotations"];
  KedaSettings keda{.polling_seconds = spec["pollingInterval"].integer(30, 1),
                    .cooldown_seconds = spec["cooldownPeriod"].integer(300),
                    .initial_cooldown_seconds = spec["initialCooldownPeriod"].integer(0),
                    .created_seconds = read_instant(root["metadata"]["creationTimestamp"]),
                    .last_active_seconds = read_instant(root["status"]["lastActiveTime"])};
  if (const Field idle = spec["idleReplicaCount"]) {
    keda.idle_replicas = idle.integer(0);
    if (keda.idle_replicas >= min_replicas)
      idle.fail("bad-value", "this is not below minReplicaCount", "lower it, or remove it");
  }
  if (spec["fallback"]) keda.fallback = read_fallback(spec["fallback"]);
  if (const Field at = annotations["autoscaling.keda.sh/paused-replicas"])
    keda.paused_replicas = at.integer(0);
  keda.paused = keda.paused_replicas || annotations["autoscaling.keda.sh/paused"].text() == "true";
  for (const char* key : {"paused-scale-in", "paused-scale-out", "force-activation"}) {
    if (const Field one = annotations[cat("autoscaling.keda.sh/", key)]; one.text() == "true")
      one.not_modelled("this annotation is not modelled");
  }
  return keda;
}

void read_scaled_object(const Object& object, Objects& into) {
  const Field spec = object.root["spec"].required();
  spec.note_unknown_keys(
      "scaleTargetRef pollingInterval cooldownPeriod initialCooldownPeriod idleReplicaCount minReplicaCount "
      "maxReplicaCount fallback advanced triggers");
  const Field advanced = spec["advanced"];
  advanced.note_unknown_keys("restoreToOriginalReplicaCount horizontalPodAutoscalerConfig scalingModifiers");
  if (advanced["scalingModifiers"]["formula"].has_content()) {
    advanced["scalingModifiers"].not_modelled("formulas are not modelled, so the ScaledObject is left out");
    return;
  }
  ScalerDraft draft = scaler_draft_of(object, spec["scaleTargetRef"], "Deployment");
  PodScaler& scaler = draft.scaler;
  scaler.min_replicas = spec["minReplicaCount"].integer(0);
  scaler.max_replicas = spec["maxReplicaCount"].integer(100, 1);
  if (scaler.min_replicas > scaler.max_replicas) {
    spec["minReplicaCount"].fail("bad-value", cat("this is above the maximum of ", scaler.max_replicas),
                                 "lower it, or raise maxReplicaCount");
  }
  scaler.behavior = read_scaling_behavior(advanced["horizontalPodAutoscalerConfig"]["behavior"]);
  scaler.keda = read_keda_settings(object.root, scaler.min_replicas);
  std::size_t index = 0;
  for (const Field& trigger : spec["triggers"].required().items())
    add_trigger(trigger, index++, object.root, scaler);
  if (!scaler.metrics.empty()) into.scalers.push_back(std::move(draft));
}

/// A secret's whereabouts change no answer.
void read_trigger_authentication(const Object& /*object*/, Objects& /*into*/) {}

}  // namespace

std::span<const KindReader> keda_kinds() {
  static constexpr auto kinds = std::to_array<KindReader>({
      {"keda.sh/v1alpha1", "ScaledObject", true, read_scaled_object},
      {"keda.sh/v1alpha1", "TriggerAuthentication", true, read_trigger_authentication},
      {"keda.sh/v1alpha1", "ClusterTriggerAuthentication", false, read_trigger_authentication},
  });
  return kinds;
}

}  // namespace poolwright
