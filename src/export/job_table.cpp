#include "export/job_table.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "model/names.hpp"
#include "model/quantity.hpp"
#include "model/taints.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr auto table_columns = std::to_array<std::string_view>(
    {"name", "submit_seconds", "duration", "replicas", "cpu", "memory", "gpus", "namespace", "gpus_per_pod",
     "tpus", "gpu_model", "priority", "checkpoint", "after", "queue", "node_selector", "tolerations"});
constexpr std::size_t required_table_columns = 7;
using TableRow = std::array<std::string, table_columns.size()>;

std::string inert(std::string_view text) { return cat(text.find_first_of("=+-@\t\r") == 0 ? "'" : "", text); }

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",\"\n\r") == std::string::npos && !text.starts_with('#')) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string barred_list(const auto& items, const auto& word) {
  std::string text;
  for (const auto& item : items) text += cat(text.empty() ? "" : "|", word(item));
  return inert(text);
}

std::string bytes_cell(std::int64_t bytes) {
  if (bytes % (1U << 30U) == 0) return cat(bytes >> 30U, "Gi");
  return bytes % (1U << 20U) == 0 ? cat(bytes >> 20U, "Mi") : cat(bytes);
}

std::int64_t table_gpus_of(const PodSpec& pod) {
  for (const auto& [name, amount] : pod.requests) {
    if (name != resource::cpu && name != resource::memory && name != resource::tpu) return amount;
  }
  return 0;
}

std::string tolerations_cell(const PodSpec& pod) {
  std::vector<Toleration> own = pod.tolerations;
  std::erase_if(own, [&](const Toleration& one) {  // The reader adds these.
    return !one.value && !one.effect &&
           (pod.requests.contains(one.key) || (one.key == resource::nvidia_gpu && table_gpus_of(pod) > 0));
  });
  return barred_list(own, [](const Toleration& one) {
    return cat(one.key, one.value ? '=' + *one.value : "",
               one.effect ? cat(':', name_in(effect_names, *one.effect)) : "");
  });
}

TableRow table_row_of(const JobRow& row) {
  const Job& job = *row.job;
  const PodSpec& pod = *job.roles.front().pod;
  // A job has a second role if it was cut into pods of unequal size. Then the row has the sums.
  const std::int64_t replicas = job.roles.back().replicas;
  const auto summed = [&](const auto& amount_in) {
    std::int64_t sum = 0;
    for (const JobRole& role : job.roles) sum += amount_in(*role.pod) * (role.replicas / replicas);
    return sum;
  };
  const auto total = [&](std::string_view name) {
    return summed([&](const PodSpec& one) { return amount_of(one.requests, name); });
  };
  const auto unless_zero = [](std::int64_t number) { return number == 0 ? "" : cat(number); };
  const auto full_name = [](const std::string& name) {
    return cat(inert(namespace_in(name)), '/', inert(short_name_in(name)));
  };
  Labels selector = row.selector == nullptr ? Labels() : *row.selector;
  selector.insert(pod.node_selector.begin(), pod.node_selector.end());
  const std::int64_t cpu = total(resource::cpu);
  const std::int64_t memory = total(resource::memory);
  return {inert(job.name.substr(std::min(job.name.size(), pod.namespace_name.size() + 1))),
          cat(job.submit_seconds),
          cat(job.duration_seconds, 's'),
          cat(replicas),
          thousandths_text(cpu),
          bytes_cell(memory),
          cat(summed(table_gpus_of)),
          pod.namespace_name == "default" ? "" : inert(pod.namespace_name),
          job.roles.size() > 1 ? cat(table_gpus_of(pod)) : "",
          unless_zero(total(resource::tpu)),
          pod.node_affinity.empty() ? "" : barred_list(pod.node_affinity[0][0].values, std::identity()),
          unless_zero(pod.priority),
          job.checkpoint_seconds ? cat(*job.checkpoint_seconds, 's') : "",
          barred_list(job.after, full_name),
          inert(job.queue),
          barred_list(selector, [](const auto& label) { return cat(label.first, '=', label.second); }),
          tolerations_cell(pod)};
}

}  // namespace

std::string to_job_table(std::span<const JobRow> rows) {
  std::vector<TableRow> table(1);
  std::ranges::copy(table_columns, table[0].begin());
  std::array<bool, table_columns.size()> used{};
  std::fill_n(used.begin(), required_table_columns, true);
  for (const JobRow& row : rows) {
    const TableRow& cells = table.emplace_back(table_row_of(row));
    for (std::size_t k = 0; k < cells.size(); ++k) used.at(k) = used.at(k) || !cells.at(k).empty();
  }
  std::string text;
  for (const TableRow& cells : table) {
    for (std::size_t k = 0; k < cells.size(); ++k) {
      if (used.at(k)) text += cat(k == 0 ? "" : ",", csv_cell(cells.at(k)));
    }
    text += '\n';
  }
  return text;
}

}  // namespace poolwright
