// Nodes that cannot be had, and nodes that are paid for with nothing to do.
#include <array>

#include "catalog/accelerators.hpp"
#include "catalog/price_list.hpp"
#include "check/capacity.hpp"
#include "check/choices.hpp"
#include "check/doubts.hpp"
#include "check/rules.hpp"
#include "check/supply.hpp"
#include "model/kinds.hpp"
#include "model/money.hpp"
#include "model/names.hpp"
#include "model/selectors.hpp"
#include "schedule/pod_wishes.hpp"
#include "schedule/pool_words.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

std::string was_retired(const InstanceType& type) {
  const std::string& model = type.hardware.accelerator;
  return cat(model.empty() ? type.name : cat("the ", model), " was retired on ", type.retired);
}

/// `the T4 has 16 GB to its 12, and n1-standard-8+1xT4 costs $0.73 an hour`.
std::string compared(const InstanceType& retired, const Quote& next) {
  const Hardware& hardware = next.type->hardware;
  std::string price = cat(next.type->name, " costs ", format_dollars(next.price), " an hour");
  if (hardware.accelerator.empty()) return price;
  return cat("the ", hardware.accelerator, " has ", hardware.accelerator_memory_mib / 1024, " GB to its ",
             retired.hardware.accelerator_memory_mib / 1024, ", and ", price);
}

/// The option of a pool whose types are all retired that stands for them.
std::optional<std::size_t> retired_option(const Survey& survey, std::size_t pool) {
  const BitSet& own = survey.options.of_pool(pool);
  if (own.empty() || !survey.retired.includes(own)) return std::nullopt;
  return std::ranges::min(own.members(), {}, [&](std::size_t option) {
    const Hardware& hardware = survey.options[option].type->hardware;
    return std::tuple(survey.options[option].capacity_type, hardware.accelerator_count, hardware.vcpus);
  });
}

void report_retired_pool(const Survey& survey, std::size_t option, const Reporter& report) {
  const NodePool& pool = survey.pool(survey.options[option].pool);
  const InstanceType& type = survey.listed_type(option);
  Claim claim{Severity::error,
              cat(was_retired(type), ", so the pool launches nothing"),
              "choose a type that is on sale",
              {{"accelerator"}, {"gpu"}, {"instanceType"}, {"requirements"}}};
  if (const auto next = successor(survey, option)) {
    const std::string edit = set_type(pool, *next->type);
    claim.fix = cat(edit.empty() ? cat("allow ", next->type->name) : edit, ": ", compared(type, *next));
  }
  report(pool, claim);
}

void report_retired_limits(const Survey& survey, const NodePool& pool, const Reporter& report) {
  const std::vector<InstanceType>& types = survey.scenario.catalog.types;
  for (const auto& [name, limit] : pool.cluster_limits) {
    const std::vector<const Accelerator*> models = accelerators_named(name);
    const auto type = std::ranges::find_if(types, [&](const InstanceType& one) {
      return !one.retired.empty() && models.size() == 1 && one.hardware.accelerator == models[0]->model;
    });
    if (type == types.end()) continue;
    const auto next = successor(survey, *type, PodSpec{.requests = {{cat(models[0]->resource), 1}}});
    report(pool,
           {Severity::warning,
            cat(was_retired(*type), ", so its limit provisions nothing"),
            next ? cat("give the limit to another model: ", compared(*type, *next)) : "remove that limit",
            {{"limits", name}}});
  }
}

void retired_gpu(const Survey& survey, const Reporter& report) {
  for (const std::size_t index : survey.pools()) {
    if (survey.is_foreign(survey.pool(index))) continue;
    report_retired_limits(survey, survey.pool(index), report);
    if (const auto option = retired_option(survey, index)) report_retired_pool(survey, *option, report);
  }
  for (const Shape& shape : survey.shapes) {
    survey.monitor.poll();
    const InstanceType* type = retired_choice(survey, shape);
    if (type == nullptr) continue;
    Claim claim{Severity::error, cat(was_retired(*type), ", so no new node has what the pod selects"),
                "select a model that is on sale", selector_trails(label::gke_accelerator)};
    claim.trails.push_back({"nodeSelector"});
    if (const auto next = successor(survey, *type, *shape.pod)) {
      const LabelValue name = label_of(*next->type, label::gke_accelerator);
      claim.fix = cat("select ", name ? cat(label::gke_accelerator, ": ", *name) : "another model", ": ",
                      compared(*type, *next));
    }
    report_shape(shape, claim, report);
  }
}

void not_on_sale(const Survey& survey, const Reporter& report) {
  for (const Shape& shape : survey.shapes) {
    survey.monitor.poll();
    const PodSpec pod = with_device_tolerations(*shape.pod);
    if (shape.homes.empty() || !survey.priced.fitting(pod).empty() || may_use_foreign_pool(survey, pod))
      continue;
    const BitSet homes = shape.homes - survey.retired;
    if (const auto lack = why_withheld(survey, homes))
      report_shape(shape, {Severity::warning, lack->reason, lack->fix, selector_trails(label::zone)}, report);
  }
}

/// The nodes of this option that pods which serve keep busy, at most.
std::int64_t kept_busy(const Survey& survey, std::size_t option) {
  constexpr std::int64_t whole = 1'000'000;
  Wide millionths = 0;
  for (const Shape& shape : survey.shapes) {
    if (!shape.homes.contains(option) || !has_accelerator(shape.pod->requests)) continue;
    const std::int64_t each = pods_on(survey.options, option, survey.options.request_of(*shape.pod));
    for (const Workload* workload : shape.workloads) {
      if (is_serving(*workload))
        millionths += Wide{workload->replicas} * survey.options[option].hosts() * whole / each;
    }
  }
  return saturate(divide_up(millionths, whole));
}

/// Those of a pool's minimum that are neither reserved, and so paid for in any case, nor serving.
std::int64_t idle_nodes(const Survey& survey, std::size_t pool, std::int64_t least) {
  const BitSet& own = survey.options.of_pool(pool);
  std::int64_t reserved = 0;
  for (const Limit& limit : survey.options.limits()) {
    if (limit.kind == Limit::Kind::reservation && limit.options.intersects(own)) reserved += limit.most;
  }
  std::int64_t busy = 0;
  for (const std::size_t option : own.members()) busy = std::max(busy, kept_busy(survey, option));
  return least - std::max(reserved, busy);
}

/// The cost of so many of the pool's cheapest nodes, as a clause. Empty if it is unknown.
std::string idle_cost(const Survey& survey, std::size_t pool, std::int64_t nodes) {
  std::optional<Money> price;
  std::string basis;
  for (const std::size_t option : survey.priced.of_pool(pool).members()) {
    const Purchase node = survey.priced.describe(option);
    if (node.reservation.empty()) price = std::min(node.price_per_hour, price.value_or(node.price_per_hour));
  }
  const auto retired = retired_option(survey, pool);
  if (const auto next = retired ? successor(survey, *retired) : std::nullopt) {
    price = next->price;
    basis = cat(", once ", next->type->name, " replaces its retired type");
  }
  if (!price) return "";
  const Money cost = *price * nodes;
  return cat(": ", format_dollars(cost), " an hour, ", by_the_month(cost), basis);
}

void idle_gpu_minimum(const Survey& survey, const Reporter& report) {
  for (const std::size_t index : survey.pools()) {
    const NodePool& pool = survey.written_pool(index);
    // Its reservation is not in the input, or else its nodes would be counted as reserved.
    const bool prepaid = !find_written(pool.origin, {"capacityReservationTarget"}).empty();
    if (pool.min_nodes == 0 || prepaid || !survey.is_gpu_pool(index)) continue;
    const std::int64_t idle = idle_nodes(survey, index, pool.min_nodes);
    if (idle <= 0) continue;
    const std::string_view field = least_nodes_field(pool);
    const bool fixed = has_fixed_size(pool);  // That is a choice, where a minimum of 1 is often a default.
    report(pool,
           {fixed ? Severity::note : Severity::warning,
            cat(fixed ? "its fixed size" : "its minimum", " pays for ", counted(idle, "node"),
                " with accelerators even while no pod uses them", idle_cost(survey, index, idle)),
            cat("set ", field, " to ", pool.min_nodes - idle, fixed ? " and let an autoscaler size it" : "",
                ", unless pods cannot wait for a node, or you might not get one again"),
            {{field}, {"desiredCapacity"}}});
  }
}

Claim unused_claim(const Survey& survey, const Reservation& reservation) {
  const std::string& type = reservation.instance_type;
  const Money cost = reservation.price_per_hour * reservation.count;
  const std::string waste =
      cat(", so its ", counted(reservation.count, "node"), reservation.count == 1 ? " is" : " are",
          " paid for and never launched", cost > Money{} ? cat(": ", by_the_month(cost)) : "");
  if (std::ranges::count(survey.scenario.catalog.types, type, &InstanceType::name) == 0) {
    return {Severity::warning,
            cat("the catalog has no type ", quote(type), ", so no plan uses this reservation"),
            "check its spelling, or give a catalog that has it",
            {{"instanceType"}}};
  }
  const std::string where = reservation.zone.empty() ? "" : cat(" in ", reservation.zone);
  for (const std::size_t option : (survey.options.all() - survey.options.existing()).members()) {
    if (survey.options[option].type->name != type) continue;
    return {Severity::warning,
            cat(title_of(survey.pool(survey.options[option].pool)), " launches ", type,
                ", but its zones, capacity type or choice of reservations rule this one out", waste),
            cat("let the pool launch it on demand", where, " from this reservation"),
            {{"zone"}}};
  }
  return {Severity::warning,
          cat("no pool launches ", type, waste),
          cat("add a pool that launches it", where, ", or end the reservation"),
          {{"instanceType"}}};
}

void unused_reservation(const Survey& survey, const Reporter& report) {
  const Scenario& scenario = survey.scenario;
  if (scenario.pools.empty() || !doubt_about_pools(scenario).empty()) return;
  for (const Reservation& reservation : survey.launchable.reservations) {
    const auto uses_it = [&](std::size_t option) {
      return survey.options[option].reservation == &reservation;
    };
    if (reservation.count > 0 &&
        cloud_of_type(reservation.instance_type).value_or(scenario.catalog.cloud) == scenario.catalog.cloud &&
        std::ranges::none_of(survey.options.all().members(), uses_it))
      report({"reservation", reservation.name, reservation.origin}, unused_claim(survey, reservation));
  }
}

}  // namespace

std::span<const Rule> supply_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"retired-gpu", "A pool or a pod names a GPU that its cloud has withdrawn", retired_gpu},
      {"not-on-sale", "The nodes that a pod fits are unavailable, or not sold in its zones", not_on_sale},
      {"idle-gpu-minimum", "A pool's minimum pays for idle accelerators", idle_gpu_minimum},
      {"unused-reservation", "No pool can launch a reservation's nodes", unused_reservation},
  });
  return rules;
}

}  // namespace poolwright
