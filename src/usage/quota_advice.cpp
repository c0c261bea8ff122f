// Use against each ResourceQuota's keys for GPUs, and a limit that would fit it.
#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "model/quantity.hpp"
#include "model/quota_keys.hpp"
#include "model/validate.hpp"
#include "support/strings.hpp"
#include "support/wide.hpp"
#include "usage/advice.hpp"
#include "usage/wording.hpp"

namespace poolwright {
namespace {

constexpr std::string_view slice_key = "requests.nvidia.com/mig-";

std::string quota_key_of_slice(std::string profile) {
  std::ranges::replace(profile, '+', '.');
  return cat(slice_key, profile);
}

class QuotaAdviser {
 public:
  QuotaAdviser(const AdviceInputs& in, Usage& result)
      : in_(in), result_(result), observed_(GpuOccupancy(in.accounts.total.spans).time_with(1)) {}

  void advise(const ResourceQuota& quota, const std::string& key, std::int64_t hard) {
    QuotaUsage& row =
        result_.quotas.emplace_back(QuotaUsage{cat(quota.namespace_name, '/', quota.name), key, hard});
    const auto found = in_.accounts.namespaces.find(quota.namespace_name);
    const std::vector<GpuSpan> spans =
        found == in_.accounts.namespaces.end() ? std::vector<GpuSpan>() : charged(found->second, quota, key);
    if (spans.empty()) {
      result_.not_recommended.push_back({row.quota, cat("no reading is of a pod that ", key, " counts")});
      return;
    }
    const GpuOccupancy held(spans);
    row.peak_held = held.peak();
    row.mean_held = held.total() / real(observed_);
    row.share_at_limit = std::min(real(held.time_with(hard)) / real(observed_), 1.0);
    std::string reason = why_too_little(in_, found->second, observed_);
    if (reason.empty() && !quota.scopes.empty())
      reason = "it has scopes, and readings do not show which pods are in them";
    if (reason.empty()) reason = recommend(row, found->second);
    if (!reason.empty()) result_.not_recommended.push_back({row.quota, std::move(reason)});
  }

 private:
  /// A slice counts as `nvidia.com/gpu`, as under MIG's single strategy, unless its profile has a key.
  [[nodiscard]] std::vector<GpuSpan> charged(const UsageAccount& account, const ResourceQuota& quota,
                                             const std::string& key) const {
    std::vector<GpuSpan> spans = account.spans;
    std::erase_if(spans, [&](const GpuSpan& span) {
      const std::string own = quota_key_of_slice(in_.accounts.gpus[span.gpu].usage.mig_profile);
      return key.starts_with(slice_key) ? key != own : quota.hard.contains(own);
    });
    return spans;
  }

  /// Returns why it added nothing, or else empty text.
  std::string recommend(const QuotaUsage& row, const UsageAccount& account) {
    const std::int64_t peak = *row.peak_held;
    if (peak >= row.hard) {
      return cat("it was full for ", spoken_share(*row.share_at_limit),
                 " of the time, and readings cannot show what it refused");
    }
    const std::int64_t fitting = peak + saturate(divide_up(peak, 5));  // Room for a rolling update.
    if (fitting >= row.hard) return cat("it fits: the namespace held up to ", peak, " of ", row.hard);
    Recommendation advice{
        .kind = Recommendation::Kind::quota,
        .subject = row.quota,
        .action = cat("lower ", row.key, " from ", row.hard, " to ", fitting),
        .evidence = cat("Over ", spoken_time(real(observed_)), ", the namespace held at most ", peak,
                        ", and ", spoken_tenths(*row.mean_held), " on average."),
        .count = fitting};
    const Accelerator* const model = sole_model_of(in_.accounts, account);
    const auto is_shared = [&](const auto& workload) {
      return workload.second.shared_time > 0 && std::ranges::includes(account.gpus, workload.second.gpus);
    };
    if (model != nullptr && row.hard <= most_pods &&
        std::ranges::none_of(in_.accounts.workloads, is_shared)) {
      const auto before = in_.price({model, row.hard});
      const auto after = in_.price({model, fitting});
      advice.accelerator = model->model;
      if (before && after) {
        advice.before_per_hour = before->own_part;
        advice.after_per_hour = after->own_part;
        advice.evidence += " The prices are of a full quota: a ceiling, not a bill.";
      }
    }
    result_.recommendations.push_back(std::move(advice));
    return "";
  }

  const AdviceInputs& in_;
  Usage& result_;
  std::int64_t observed_;  ///< Milliseconds in which any GPU had a reading.
};

}  // namespace

void advise_quotas(const AdviceInputs& in, Usage& result) {
  std::vector<ResourceQuota> quotas = in.scenario.policies.quotas;
  std::ranges::sort(quotas, {},
                    [](const ResourceQuota& one) { return std::tie(one.namespace_name, one.name); });
  QuotaAdviser adviser(in, result);
  for (const ResourceQuota& quota : quotas) {
    for (const auto& [key, text] : quota.hard) {
      const std::optional<Quantity> hard = parse_quantity(text);
      if (hard && (key.starts_with("requests.nvidia.com/gpu") || key.starts_with(slice_key))) {
        adviser.advise(quota, key, saturate(*hard / 1000));
      } else if (const auto working = working_quota_key(key);
                 working && working->starts_with("requests.nvidia.com/")) {
        result.warnings.push_back(cat("The key ", key, " of the quota ", quota.namespace_name, '/',
                                      quota.name, " limits nothing; write ", *working, '.'));
      }
    }
  }
}

}  // namespace poolwright
