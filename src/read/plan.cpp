// Reads a saved plan. Keys that it does not know are passed over, as a later release may add some.
#include <poolwright/error.hpp>
#include <poolwright/read.hpp>

#include "document/field.hpp"
#include "document/text.hpp"
#include "model/labels.hpp"
#include "problem/certificate.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::string_view schema = "poolwright.plan/v1";

// These keep the verifier's sums within 128 bits.
constexpr std::int64_t largest_weight = std::int64_t{1} << 37;
constexpr std::int64_t largest_measure = std::int64_t{1} << 50;

template <class Read>
auto list_of(const Field& field, const Read& read) {
  std::vector<decltype(read(field))> list;
  for (const Field& item : field.items()) list.push_back(read(item));
  return list;
}

std::int64_t any_integer(const Field& field) { return field.integer(0, -INT64_MAX, INT64_MAX); }
std::string text_of(const Field& field) { return field.text(); }

/// To the nearest micro-dollar, so that a tool that rewrites 17.624 as 17.623999999999999 changes nothing.
Money read_money(const Field& field) {
  if (!field) return {};
  const auto nanos = field.is(Node::Kind::number) ? parse_quantity(field.node()->value, 9) : std::nullopt;
  if (!nanos || *nanos < 0)
    field.fail("bad-value", "this is not an amount of dollars", "write a number, zero or more");
  return {saturate((*nanos + 500) / 1000)};
}

template <class Map>
Map read_counts(const Field& field) {
  Map counts;
  for (const auto& [name, count] : field.entries()) counts[name] = any_integer(count);
  return counts;
}

Purchase read_purchase(const Field& field) {
  Purchase node{.instance_type = field["instance_type"].required().text()};
  node.pool = field["pool"].required().text();
  node.zone = field["zone"].text();
  node.capacity_type = field["capacity_type"].required().choice(capacity_type_names);
  node.labels = field["labels"].labels();
  node.price_per_hour = read_money(field["price_per_hour"]);
  node.count = any_integer(field["count"]);
  node.pods = read_counts<decltype(node.pods)>(field["pods"]);
  node.requested = read_counts<Resources>(field["requested"]);
  node.allocatable = read_counts<Resources>(field["allocatable"]);
  node.limited_by = field["limited_by"].text();
  node.price_estimated = field["price_estimated"].boolean();
  node.reservation = field["reservation"].text();
  node.minimum = field["minimum"].boolean();
  node.hosts_per_slice = field["hosts_per_slice"].integer(1, 1);
  node.accelerator = field["accelerator"].text();
  node.accelerator_count = field["accelerator_count"].integer(0);
  return node;
}

Baseline read_baseline(const Field& field) {
  Baseline baseline{read_money(field["cost_per_hour"]), any_integer(field["unplaced"])};
  for (const Purchase& node : list_of(field["nodes"], read_purchase)) {
    baseline.nodes.push_back({node.instance_type, node.pool, node.capacity_type, node.count});
  }
  return baseline;
}

Basis read_basis(const Field& root) {
  Basis basis{.catalog = root["catalog"]["name"].text()};
  basis.region = root["catalog"]["region"].text();
  basis.price_date = root["catalog"]["price_date"].text();
  if (const Field cloud = root["catalog"]["cloud"]) basis.cloud = cloud.choice(cloud_names);
  basis.stale_prices = root["catalog"]["stale"].boolean();
  basis.assumptions = list_of(root["assumptions"], text_of);
  for (const Field& item : root["not_modelled"].items()) {
    NotModelled& note = basis.not_modelled.emplace_back();
    note.place.file = item["file"].text();
    note.place.line = static_cast<int>(item["line"].integer(0));
    note.place.column = static_cast<int>(item["column"].integer(0));
    note.object = item["object"].text();
    note.field = item["field"].text();
    note.message = item["message"].text();
  }
  return basis;
}

ProofStep read_step(const Field& field) {
  ProofStep step;
  if (field["weights"]) {
    Split& split = step.split.emplace();
    split.measure.weights =
        list_of(field["weights"], [](const Field& one) { return one.integer(0, 0, largest_weight); });
    if (field["group"]) split.measure.item = field["group"].integer(0);
    split.at = field["at"].integer(0, 0, largest_measure);
  } else {
    step.duals.items = list_of(field["groups"], any_integer);
    step.duals.limits = list_of(field["limits"], any_integer);
    step.duals.branches = list_of(field["branches"], any_integer);
    step.duals.slack = any_integer(field["slack"]);
  }
  return step;
}

Proof read_proof(const Field& field) {
  Proof proof;
  if (field["priority"]) proof.priority = field["priority"].integer(0, INT32_MIN, must_place);
  proof.allowances = list_of(field["allowances"], [](const Field& one) { return one.integer(0); });
  proof.tree = list_of(field["tree"], read_step);
  return proof;
}

std::size_t index_of(const Field& field) { return field.integer(0); }

CertifiedPart read_part(const Field& field) {
  const auto read_limit = [](const Field& one) {
    return NamedLimit{one["name"].text(), one["resource"].text()};
  };
  CertifiedPart part;
  part.groups = list_of(field["groups"], [](const Field& group) { return list_of(group, index_of); });
  part.nodes = list_of(field["nodes"], [](const Field& one) {
    return CertifiedBin{one["existing"] ? Purchase() : read_purchase(one), list_of(one["existing"], text_of)};
  });
  part.quotas = list_of(field["quotas"], read_limit);
  part.limits = list_of(field["limits"], read_limit);
  part.proofs = list_of(field["proofs"], read_proof);
  return part;
}

CertifiedCase read_case(const Field& field) {
  if (!field["split"]) return {.parts = list_of(field["parts"], read_part)};
  return {.choice = Choice{field["split"].choice(choice_names), index_of(field["lot"]),
                           index_of(field["rule"]), index_of(field["domain"])}};
}

/// What a plan and its repacking both have.
Plan read_fleet(const Field& field) {
  Plan plan{.cost_per_hour = read_money(field["cost_per_hour"].required())};
  plan.lower_bound = read_money(field["lower_bound"].required());
  plan.most_placed = field["most_placed"].boolean();
  plan.optimal = field["optimal"].boolean();
  plan.nodes = list_of(field["nodes"], read_purchase);
  plan.existing_nodes = list_of(field["existing_nodes"], [](const Field& one) {
    return NodeUse{one["name"].text(), read_money(one["price_per_hour"]),
                   read_counts<decltype(NodeUse::pods)>(one["pods"])};
  });
  plan.unused_reservations = list_of(field["unused_reservations"], [](const Field& one) {
    return UnusedReservation{one["name"].text(), one["instance_type"].text(), any_integer(one["count"]),
                             read_money(one["price_per_hour"])};
  });
  plan.idle_per_hour = read_money(field["idle_per_hour"]);
  plan.unplaced = list_of(field["unplaced"], [](const Field& one) {
    return Unplaced{one["workload"].text(), any_integer(one["count"]), one["reason"].text()};
  });
  plan.shares = list_of(field["shares"], [](const Field& one) {
    return Share{one["workload"].text(), any_integer(one["pods"]), read_money(one["cost_per_hour"])};
  });
  if (const Field certificate = field["certificate"]) {
    plan.certificate = std::make_shared<Certificate>(Certificate{
        list_of(certificate["all_plans"], read_case), list_of(certificate["same_pods"], read_case)});
  }
  return plan;
}

RunningCluster read_running_cluster(const Field& field) {
  RunningCluster cluster{any_integer(field["nodes"]), read_money(field["cost_per_hour"]),
                         list_of(field["unpriced_nodes"], text_of)};
  if (field["repacked"]) cluster.repacked = std::make_shared<Plan>(read_fleet(field["repacked"]));
  return cluster;
}

CloudPlan read_cloud_plan(const Field& field) {
  Plan plan = read_fleet(field);
  plan.basis = read_basis(field);
  return {std::make_shared<const Plan>(std::move(plan)), list_of(field["swaps"], [](const Field& one) {
            return GpuSwap{one["workload"].text(), list_of(one["before"], text_of),
                           list_of(one["after"], text_of)};
          })};
}

}  // namespace

Plan read_plan(const Source& source) {
  const std::string text = decode_text(source.text ? *source.text : read_file(source.name), source.name);
  const std::vector<NodePtr> documents = parse_documents(text, source.name);
  const char* const remedy = "give a file that `poolwright plan -o json` wrote";
  if (documents.size() != 1 || documents[0]->kind != Node::Kind::map) {
    throw InputError(
        {.code = "not-a-plan", .place = {source.name}, .message = "this is not one plan", .remedy = remedy});
  }
  Subject subject{.file = source.name};
  const Field root(documents[0], subject);
  if (const std::string found = root["schema"].text(); found != schema) {
    root["schema"].fail(
        "not-a-plan", cat("this is ", quote(found), ", not ", quote(schema)),
        found.starts_with("poolwright.plan/") ? "use the poolwright that wrote it, or a later one" : remedy);
  }

  Plan plan = read_fleet(root);
  plan.time_limit_hit = root["time_limit_hit"].boolean();
  if (root["cluster"]) plan.cluster = read_running_cluster(root["cluster"]);
  plan.baselines.karpenter = read_baseline(root["baselines"]["karpenter"]);
  plan.baselines.node_per_pod = read_baseline(root["baselines"]["node_per_pod"]);
  plan.clouds = list_of(root["clouds"], read_cloud_plan);
  plan.basis = read_basis(root);
  return plan;
}

}  // namespace poolwright
