// Pods that get a node, but one whose disk is too small or whose price is needlessly high.
#include <array>
#include <set>

#include "check/doubts.hpp"
#include "check/near_miss.hpp"
#include "check/rules.hpp"
#include "model/money.hpp"
#include "model/names.hpp"
#include "schedule/edits.hpp"
#include "schedule/pod_wishes.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"
#include "support/units.hpp"

namespace poolwright {
namespace {

/// An image's size is unknown offline. These unpack to around 20 GB or more.
bool is_huge(const std::string& image) {
  const auto has = [&](std::string_view word) { return image.find(word) != std::string::npos; };
  constexpr std::array<std::string_view, 8> families = {"nvcr.io/nvidia/pytorch:",
                                                        "nvcr.io/nvidia/tensorflow:",
                                                        "nvcr.io/nvidia/nemo:",
                                                        "nvcr.io/nvidia/tritonserver:",
                                                        "nvcr.io/nvidia/tensorrt-llm/",
                                                        "nvcr.io/nim/",
                                                        "rocm/pytorch",
                                                        "rocm/vllm"};
  const bool deep_learning_container =
      image.starts_with("763104351884.dkr.ecr.") || has("deep-learning-containers/");
  return std::ranges::any_of(families, has) || (deep_learning_container && (has("-gpu") || has("neuron")));
}

/// Calls `visit(workload, pool, option)` for the cheapest node of each pool that could take a workload.
void for_each_likely_node(const Survey& survey, const auto& visit) {
  for (const Shape& shape : survey.shapes) {
    for (const std::size_t index : survey.pools()) {
      const NodePool& pool = survey.pool(index);
      const BitSet homes = shape.homes & survey.options.of_pool(index);
      // Auto Mode's disks are not an EC2NodeClass's.
      if (homes.empty() || survey.is_foreign(pool) || pool.node_class.kind == "NodeClass") continue;
      const std::size_t option = cheapest(survey.options, homes);
      if (survey.allocatable(option, resource::storage) == 0) continue;
      for (const Workload* workload : shape.workloads) {
        if (!is_settled(*workload)) visit(*workload, pool, option);
      }
    }
  }
}

/// With 0 `gibibytes`, no size of its boot disk would help.
Claim disk_claim(const Survey& survey, const NodePool& pool, const std::string& message,
                 std::int64_t gibibytes) {
  const bool known = disk_is_known(pool);
  return {.severity = known ? Severity::warning : Severity::note,
          .message = cat(
              message,
              known ? "" : ". But the input does not give the size of the disk, so the default is assumed"),
          .fix = gibibytes == 0
                     ? "use a type with larger local disks"
                     : cat("in pool ", quote(pool.name), ' ', set_disk(pool, survey.cloud(), gibibytes)),
          .cause = &pool.origin};
}

void image_over_disk(const Survey& survey, const Reporter& report) {
  for_each_likely_node(survey, [&](const Workload& workload, const NodePool& pool, std::size_t option) {
    const std::int64_t disk =
        survey.options.limit_use(option, resource::storage) / survey.options[option].hosts();
    const auto image = std::ranges::find_if(workload.pod.images, is_huge);
    if (disk > 30 * bytes_per_gib || image == workload.pod.images.end()) return;
    Claim claim = disk_claim(
        survey, pool,
        cat("images such as ", quote(*image), " unpack to around 20 GB or more, but pool ", quote(pool.name),
            " has disks of ", format_amount(resource::storage, disk), ", so the pull is likely to fail"),
        100);
    claim.trails = {{*image}};
    report(workload, claim);
  });
}

void scratch_over_disk(const Survey& survey, const Reporter& report) {
  for_each_likely_node(survey, [&](const Workload& workload, const NodePool& pool, std::size_t option) {
    const std::int64_t room = survey.allocatable(option, resource::storage);
    const std::int64_t scratch = workload.pod.scratch_bytes;
    if (scratch <= room) return;
    const std::int64_t enough =
        volume_for(survey.cloud(), *survey.options[option].type, pool.node_class, scratch - room);
    Claim claim = disk_claim(
        survey, pool,
        cat("a pod's emptyDir volumes may grow to ", format_amount(resource::storage, scratch), ", but pool ",
            quote(pool.name), " leaves pods ", format_amount(resource::storage, room),
            " of disk, beyond which the kubelet evicts them"),
        enough);
    claim.trails = {{"emptyDir", "sizeLimit"}};
    report(workload, claim);
  });
}

Claim near_miss_claim(const Survey& survey, const PodSpec& pod, const NearMiss& miss) {
  std::string asked;
  std::string lowered;
  for (const auto& [name, amount] : miss.requests) {
    asked += cat(asked.empty() ? "" : " and ", format_amount(name, amount_of(pod.requests, name)), ' ', name);
    lowered += cat(lowered.empty() ? "" : " and ", format_amount(name, amount), ' ', name);
  }
  const NodeOption& node = survey.priced[miss.option];
  const Money saving = miss.before - miss.after;
  return {survey.scenario.pools.empty() ? Severity::note : Severity::warning,
          cat("at ", asked, " a pod just misses ",
              miss.pods_per_node > 1 ? cat("fitting ", miss.pods_per_node, " to a ") : "a ", node.type->name,
              ", which has room for ", lowered, miss.pods_per_node > 1 ? " each" : "",
              ": on nodes of its own the workload costs ", format_dollars(miss.before),
              " an hour, and would cost ", format_dollars(miss.after)),
          cat("request ", lowered, " to save ", format_dollars(saving), " an hour, ", by_the_month(saving)),
          request_trails(miss.requests.begin()->first)};
}

/// The largest savings are spelled out. The rest would bury other findings, so they share one note.
void near_miss(const Survey& survey, const Reporter& report) {
  constexpr std::size_t most_spelled_out = 5;
  struct Saving {
    const Workload* workload;
    NearMiss miss;
  };
  std::vector<Saving> savings;
  for (const Shape& shape : survey.shapes) {
    survey.monitor.poll();
    if (may_use_foreign_pool(survey, *shape.pod)) continue;
    const PodSpec pod = with_device_tolerations(*shape.pod);
    std::map<std::int64_t, std::optional<NearMiss>> by_count;
    for (const Workload* workload : shape.workloads) {
      if (workload->replicas == 0) continue;
      const auto [entry, fresh] = by_count.try_emplace(workload->replicas);
      if (fresh) entry->second = find_near_miss(survey.priced, pod, workload->replicas);
      if (entry->second) savings.push_back({workload, *entry->second});
    }
  }
  std::ranges::stable_sort(savings, {}, [](const Saving& one) { return one.miss.after - one.miss.before; });
  std::set<std::string> spelled_out;
  std::vector<const Saving*> rest;
  Money total;
  for (const Saving& one : savings) {
    const Claim claim = near_miss_claim(survey, one.workload->pod, one.miss);
    if (spelled_out.size() < most_spelled_out) spelled_out.insert(claim.message);
    if (spelled_out.contains(claim.message)) {
      report(*one.workload, claim);
    } else {
      rest.push_back(&one);
      total += one.miss.before - one.miss.after;
    }
  }
  for (const Saving* one : rest) {
    report(*one->workload,
           {Severity::note,
            cat("smaller savings of the same kind, in ", counted(std::ssize(rest), "workload"), ", come to ",
                format_dollars(total), " an hour"),
            "for its edit, check a workload alone with its pools",
            request_trails(one->miss.requests.begin()->first)});
  }
}

}  // namespace

std::span<const Rule> size_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"image-over-disk", "An image that is known to be huge meets a small disk", image_over_disk},
      {"scratch-over-disk", "A pod's emptyDir volumes may outgrow the node's disk", scratch_over_disk},
      {"near-miss", "A slightly smaller request would fit much cheaper nodes", near_miss},
  });
  return rules;
}

}  // namespace poolwright
