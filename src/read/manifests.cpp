#include "read/manifests.hpp"

#include <algorithm>
#include <array>

#include "document/text.hpp"
#include "model/names.hpp"
#include "read/controllers.hpp"
#include "read/gangs.hpp"
#include "read/helm_output.hpp"
#include "read/live_pods.hpp"
#include "read/loads.hpp"
#include "read/past_jobs.hpp"
#include "read/removed_apis.hpp"
#include "support/strings.hpp"

namespace poolwright {
namespace {

constexpr std::size_t most_faults = 20;

const std::vector<KindReader>& known_kinds() {
  static const std::vector<KindReader> table = [] {
    std::vector<KindReader> kinds;
    for (const auto family :
         {workload_kinds(),      cluster_kinds(),  kubeflow_kinds(),  trainer_kinds(),    jobset_kinds(),
          ray_kinds(),           gang_kinds(),     karpenter_kinds(), node_group_kinds(), eksctl_kinds(),
          compute_class_kinds(), override_kinds(), nvidia_kinds(),    policy_kinds(),     stock_kinds(),
          controller_kinds(),    hpa_kinds(),      keda_kinds(),      reading_kinds(),    load_kinds()})
      kinds.insert(kinds.end(), family.begin(), family.end());
    return kinds;
  }();
  return table;
}

/// Kinds that neither make pods nor bear on where they go.
constexpr auto irrelevant_kinds = std::to_array<std::string_view>({"ClusterRole",
                                                                   "ClusterRoleBinding",
                                                                   "ComponentStatus",
                                                                   "ConfigMap",
                                                                   "ControllerRevision",
                                                                   "CustomResourceDefinition",
                                                                   "EndpointSlice",
                                                                   "Endpoints",
                                                                   "Event",
                                                                   "Ingress",
                                                                   "IngressClass",
                                                                   "Lease",
                                                                   "NetworkPolicy",
                                                                   "NodeMetrics",
                                                                   "PodMonitor",
                                                                   "PodSecurityPolicy",
                                                                   "PodTemplate",
                                                                   "PrometheusRule",
                                                                   "Role",
                                                                   "RoleBinding",
                                                                   "Secret",
                                                                   "Service",
                                                                   "ServiceAccount",
                                                                   "ServiceMonitor"});

bool is_irrelevant(const std::string& kind, const std::string& api_version) {
  if (kind == "Service" && api_version.find('/') != std::string::npos) return false;  // Knative's runs pods.
  return std::ranges::count(irrelevant_kinds, kind) > 0;
}

std::string why_not_read(const std::string& kind, const std::string& api_version) {
  std::vector<std::string> kinds;
  for (const KindReader& known : known_kinds()) {
    if (known.kind == kind) {
      return cat(api_version, " is not read, so this object is left out; ", kind, " is read as ",
                 known.api_version);
    }
    kinds.emplace_back(known.kind);
  }
  const auto meant = closest(kind, kinds);
  return cat("this kind is not read, so any pods that it makes or rules that it sets are left out",
             meant ? cat("; did you mean ", *meant, '?') : "");
}

/// Another group may have a kind of the same name, but none is spelled like this.
void refuse_malformed_version(const Field& field, const std::string& kind) {
  const auto known = std::ranges::find(known_kinds(), kind, &KindReader::kind);
  const std::string version = field.text();
  const bool well_formed =
      version.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789./-") == std::string::npos &&
      !version.ends_with('.');
  if (known == known_kinds().end() || well_formed) return;
  field.fail("bad-value", cat(quote(version), " is not an API version"),
             cat("write ", quote(known->api_version)));
}

/// An unknown kind may be a custom resource, but not if it is a known one mistyped, or no identifier at all.
void refuse_malformed_kind(const Field& field, const std::string& version) {
  const std::string kind = field.text();
  const std::string letters = lowercase(kind);
  const std::string_view bare = trim(std::string_view(letters).substr(0, letters.find('.')));
  for (const KindReader& known : known_kinds()) {
    // Other projects have kinds much like ours, such as `Nodegroup`.
    if (known.api_version == own_api_version && version.find('.') != std::string::npos) continue;
    if (kind != known.kind && bare == lowercase(known.kind)) {
      field.fail("bad-value", cat(quote(kind), " is not a kind"), cat("write ", quote(known.kind)));
    }
  }
  if (letters.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    field.fail("bad-value", cat(quote(kind), " is not a kind"), "write it in ASCII letters and digits");
  }
}

/// One of our own manifests is there to be read, so it is never passed over.
void refuse_unknown_own_kind(const Field& root) {
  if (!lowercase(root["apiVersion"].text()).starts_with("poolwright")) return;
  std::vector<std::pair<std::string_view, bool>> kinds;
  for (const KindReader& known : known_kinds()) {
    if (known.api_version == own_api_version) kinds.emplace_back(known.kind, true);
  }
  static_cast<void>(root["kind"].choice(kinds));
  root["apiVersion"].fail("bad-value", "this version is not known", cat("write ", quote(own_api_version)));
}

/// These kinds have their fields at the top level, which their readers check.
bool is_flat(const std::string& kind) {
  return kind.ends_with("PriorityClass") || kind == "RuntimeClass" || kind == "ConfigMap" ||
         kind == "ClusterConfig" || kind == scheduler_config_kind || kind == "PodMetrics" ||
         is_metric_value(kind);
}

/// Helm values often have a `kind`, to choose between a Deployment and a DaemonSet.
bool is_object(const Field& root, ManifestReader::Found found) {
  return root["kind"].is(Node::Kind::string) &&
         (found == ManifestReader::Found::by_name || root["apiVersion"] || root["metadata"] || root["items"]);
}

bool is_saved_result(const Field& root) {
  return root.is(Node::Kind::map) && root["schema"].is(Node::Kind::string) &&
         root["schema"].text().starts_with("poolwright.");
}

void refuse_non_object(const Field& root, ManifestReader::Found found) {
  if (found == ManifestReader::Found::in_folder) {
    root.not_modelled("this document is not a Kubernetes object, so it is not read");
  } else if (is_saved_result(root)) {
    root.fail("not-a-manifest", "this is a saved result, not a manifest",
              "leave it out, or give it to `verify`");
  } else {
    if (!root.is(Node::Kind::map))
      static_cast<void>(root.word());  // Names a placeholder, if that is what it is.
    root.fail("not-a-manifest", "this is not a Kubernetes object, as it has no `kind`",
              "add `apiVersion` and `kind`; a price table is given as the catalog");
  }
}

/// The row for a kind. An object without a version takes the first.
const KindReader* find_kind(const std::string& kind, std::string_view version) {
  const auto found = std::ranges::find_if(known_kinds(), [&](const KindReader& candidate) {
    return candidate.kind == kind && (version.empty() || candidate.api_version == version);
  });
  return found == known_kinds().end() ? nullptr : &*found;
}

/// A namespace matters only where some policy goes by it.
void note_unexpanded_namespaces(const std::vector<Object>& objects, const Policies& policies) {
  if (policies.quotas.empty() && policies.limit_ranges.empty() && policies.local_queues.empty()) return;
  for (const Object& object : objects) {
    const Field space = object.root["metadata"]["namespace"];
    if (!space.is_placeholder() || object.name.find('/') == std::string::npos) continue;
    space.not_modelled(
        cat(quote(space.text()),
            " is an unexpanded placeholder, taken as a namespace of its own, so a quota, LimitRange or "
            "LocalQueue may miss its pods; render the file first, for example with `helm template` or "
            "`envsubst`"));
  }
}

}  // namespace

bool is_read_object(const NodePtr& object) {
  Subject subject;
  const Field root(object, subject);
  const std::string kind = root["kind"].text();
  const std::string version = root["apiVersion"].text();
  if (kind == "ConfigMap") return configures_gpus(root) || configures_controllers(root);
  const Removal* const removal = find_removal(version, kind);
  return find_kind(kind, version) != nullptr ||
         (removal != nullptr && removal->same_fields && find_kind(kind, removal->replacement) != nullptr);
}

std::vector<NodePtr> ManifestReader::parse(std::string_view bytes, const std::string& file, Found found) {
  std::string text;
  try {
    text = without_helm_messages(decode_text(bytes, file));
    return parse_documents(text, file);
  } catch (const InputError& error) {
    const std::string_view seen = text.empty() ? bytes : text;
    if (found == Found::by_name || looks_like_manifest(seen) || looks_like_spot_trace(seen)) throw;
    pass_over(error.diagnostics().front().place,
              "this file does not parse and shows no `apiVersion` and `kind`, so it is not read",
              "if it is a manifest, name it to see the fault");
    return {};
  }
}

void ManifestReader::pass_over(const Place& place, const std::string& reason, const std::string& remedy) {
  not_modelled_.push_back({place, "", "", cat(reason, "; ", remedy)});
  pass_over_quietly(place, reason, remedy);
}

void ManifestReader::pass_over_quietly(const Place& place, const std::string& reason,
                                       const std::string& remedy) {
  if (first_passed_over_) return;
  first_passed_over_ = Diagnostic{.code = "no-manifests",
                                  .place = place,
                                  .message = cat(reason, ", and there is no other input"),
                                  .remedy = remedy};
}

void ManifestReader::add(std::string_view bytes, const std::string& file, Found found) {
  files_.push_back(file);
  try {
    const std::vector<NodePtr> documents = parse(bytes, file, found);
    for (const NodePtr& node : documents) add_document(node, file, found, "", "");
    // What a failed export leaves should not pass for a cluster that costs nothing.
    const auto is_null = [](const NodePtr& node) { return node->kind == Node::Kind::null; };
    if (!std::ranges::all_of(documents, is_null)) {
      read_something_ = true;
    } else if (found == Found::by_name) {
      not_modelled_.push_back({{file}, "", "", "this is empty; check the command that wrote it"});
    }
  } catch (const InputError& error) {
    add_fault(error);
  }
}

void ManifestReader::add_series(std::string_view bytes, const std::string& file, Found found) {
  files_.push_back(file);
  try {
    series_.push_back(read_load_table(bytes, file));
    series_.back().named = found == Found::by_name;
    read_something_ = read_something_ || series_.back().named;
  } catch (const InputError& error) {
    add_fault(error);
  }
}

void ManifestReader::add_fault(const InputError& error) {
  for (const Diagnostic& fault : error.diagnostics()) {
    // An object that others refer to, such as a PodGroup, is read once for each of them.
    const bool known = std::ranges::any_of(faults_, [&](const Diagnostic& other) {
      return !fault.field.empty() && other.field == fault.field && other.place.file == fault.place.file &&
             other.place.line == fault.place.line && other.place.column == fault.place.column &&
             other.object == fault.object;
    });
    if (!known && faults_.size() < most_faults) faults_.push_back(fault);
  }
}

void ManifestReader::gather(const std::function<void()>& step) {
  try {
    step();
  } catch (const InputError& error) {
    add_fault(error);
  }
}

void ManifestReader::add_document(const NodePtr& node, const std::string& file, Found found,
                                  const std::string& list_kind, const std::string& list_version) {
  gather([&] { identify(node, file, found, list_kind, list_version); });
}

// The items of a typed list, such as a PodList, take their kind and version from it.
void ManifestReader::identify(const NodePtr& node, const std::string& file, Found found,
                              const std::string& list_kind, const std::string& list_version) {
  Subject subject{.file = file};
  const Field root(node, subject);
  if (!root || (found == Found::in_folder && is_saved_result(root))) return;
  if (stack_document_kind(node) != StackDocument::none) {
    add_stack(node, file);
    return;
  }
  if (is_spot_trace(root)) {
    traces_.push_back(read_spot_trace(root));
    return;
  }
  if (is_prometheus_reply(root)) {
    series_.push_back({.place = root.place(), .reply = node, .named = found == Found::by_name});
    return;
  }
  if (root.is(Node::Kind::list) && (found == Found::by_name || file.ends_with(".json"))) {
    for (const Field& item : root.items()) add_document(item.node(), file, found, "", "");
    return;
  }
  if (!root.is(Node::Kind::map) || (list_kind.empty() && !is_object(root, found))) {
    refuse_non_object(root, found);
    // One note for a file is enough.
    if (not_modelled_.empty() || not_modelled_.back().place.file != file ||
        !not_modelled_.back().object.empty()) {
      not_modelled_.push_back(subject.not_modelled.front());
    }
    return;
  }
  const std::string kind = root["kind"] ? root["kind"].word() : list_kind;
  const std::string version = root["apiVersion"] ? root["apiVersion"].word() : list_version;
  if (kind.ends_with("List") && root["items"].node()) {
    for (const Field& item : root["items"].items()) {
      add_document(item.node(), file, found, kind.substr(0, kind.size() - 4), kind == "List" ? "" : version);
    }
    return;
  }
  add_object(node, file, kind, version);
}

void ManifestReader::add_object(const NodePtr& node, const std::string& file, const std::string& kind,
                                const std::string& version) {
  Subject subject{.file = file};
  const Field root(node, subject);
  const bool is_setting = kind == "ConfigMap" && (configures_gpus(root) || configures_controllers(root));
  const bool irrelevant = is_irrelevant(kind, version) && !is_setting;
  const Removal* const removal = find_removal(version, kind);
  if (irrelevant && removal == nullptr) return;

  subject.object = kind;
  const Field metadata = root["metadata"];
  const bool generated = !metadata["name"].has_content();
  const std::string name = metadata[generated ? "generateName" : "name"].text();
  if (!name.empty()) subject.object = with_resource_name(cat(kind, ' ', quote(name)), node);
  const KindReader* known = find_kind(kind, version);
  if (removal != nullptr) {
    removed_apis_.push_back({{root["apiVersion"].place(), node},
                             subject.object,
                             version,
                             std::string(removal->removed_in),
                             std::string(removal->replacement)});
    if (irrelevant) return;
    if (known == nullptr && removal->same_fields) known = find_kind(kind, removal->replacement);
  }
  if (known == nullptr) {
    refuse_malformed_kind(root["kind"], version);
    refuse_unknown_own_kind(root);
    refuse_malformed_version(root["apiVersion"], kind);
    not_modelled_.push_back({root.place(), subject.object, "", why_not_read(kind, version)});
    return;
  }
  if (name.empty() && kind != scheduler_config_kind && !is_metric_value(kind))
    metadata["name"].fail("missing-field", "the object has no name", "give it one");
  const std::string space = metadata["namespace"].has_content() ? metadata["namespace"].text() : "default";
  // Several eksctl files may each add groups to one cluster, so none replaces another.
  add_entry({node, subject, kind, std::string(known->api_version),
             known->namespaced ? cat(space, '/', name) : name, known->read,
             generated || kind == "ClusterConfig"});
}

void ManifestReader::add_entry(Entry entry) {
  if (entry.generated_name) {
    entries_.push_back(std::move(entry));
    return;
  }
  const auto [slot, fresh] =
      by_identity_.try_emplace(identity_of(entry.api_version, entry.kind, entry.name), entries_.size());
  if (fresh) {
    entries_.push_back(std::move(entry));
    return;
  }
  Entry& earlier = entries_[slot->second];
  // Many files open by making sure of their namespace.
  if (entry.kind == "Namespace" && !Field(entry.node, entry.subject)["metadata"]["labels"].has_content())
    return;
  if (entry.kind == "Namespace") {
    earlier = std::move(entry);
    return;
  }
  not_modelled_.push_back({Field(earlier.node, earlier.subject).place(), earlier.subject.object, "",
                           cat("it is defined again at ", entry.subject.file, ':', entry.node->line,
                               ", and that definition replaces this one, as with `kubectl apply`")});
  if (is_from_cluster(Field(earlier.node, earlier.subject))) replaced_.try_emplace(slot->first, earlier);
  earlier = std::move(entry);
}

// The API server would give each a name of its own. This runs last, so that none takes a name given later.
void ManifestReader::number_generated_names() {
  std::map<std::string, int> last_number;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    Entry& entry = entries_[i];
    if (!entry.generated_name) continue;
    const std::string prefix = entry.name;
    do {
      entry.name = cat(prefix, ++last_number[prefix]);
    } while (!by_identity_.try_emplace(identity_of(entry.api_version, entry.kind, entry.name), i).second);
  }
}

void ManifestReader::read_replaced(Objects& objects) {
  if (replaced_.empty()) return;
  Objects scratch;
  scratch.index = objects.index;
  for (auto& [identity, entry] : replaced_) {
    const Object object{Field(entry.node, entry.subject).muted(), entry.kind, entry.name, entry.api_version};
    try {
      entry.read(object, scratch);
    } catch (const InputError&) {
      scratch.drafts.clear();  // A fault in a definition that no longer counts refuses nothing.
    }
    for (Draft& draft : scratch.drafts)
      objects.replaced[identity][draft.role] = std::move(draft.workload.pod);
    scratch.drafts.clear();
  }
}

Scenario ManifestReader::read_entries() {
  std::vector<Object> read;
  read.reserve(entries_.size());  // The index points into it.
  Objects objects;
  for (Entry& entry : entries_) {
    read.push_back({Field(entry.node, entry.subject), entry.kind, entry.name, entry.api_version});
    objects.index.add(read.back());
  }
  objects.traces = std::move(traces_);
  objects.series = std::move(series_);
  for (const std::string& file : files_) objects.files[file] = false;
  for (const Diagnostic& fault : faults_) objects.files[fault.place.file] = true;
  read_replaced(objects);
  for (std::size_t i = 0; i < read.size(); ++i) {
    gather([&] {
      if (!is_flat(read[i].kind)) read[i].root.note_unknown_keys("apiVersion kind metadata spec status");
      if (read[i].kind != "ClusterConfig") read[i].root["metadata"].note_unknown_keys(metadata_keys);
      entries_[i].read(read[i], objects);
    });
  }
  Scenario scenario;
  gather([&] { scenario.controllers = read_controllers(read); });
  for (const SpotTrace& trace : objects.traces) {
    if (!trace.used && faults_.empty()) add_spot_trace(trace, objects.stock, not_modelled_);
  }
  for (const SeriesFile& file : objects.series) {
    if (!file.used && faults_.empty()) add_unclaimed_loads(file, objects.loads, objects.load_notes);
  }
  if (!faults_.empty()) throw InputError(faults_);

  note_unexpanded_namespaces(read, objects.policies);
  PastJobs past = past_jobs_of(objects, read);
  scenario.jobs = std::move(past.finished);
  scenario.unfinished.jobs = std::move(past.unfinished);
  scenario.stock = std::move(objects.stock);
  join_live_pods(objects);
  separate_namesakes(objects.drafts);
  scenario.gangs = form_gangs(objects.drafts);
  scenario.scalers = link_scalers(objects, read);
  scenario.readings = std::move(objects.readings);
  scenario.loads = std::move(objects.loads);
  std::ranges::move(objects.load_notes, std::back_inserter(not_modelled_));
  for (Draft& draft : objects.drafts) {
    if (draft.workload.replicas > 0 && past.replayed.contains(draft.object))
      scenario.unfinished.workloads.push_back(draft.workload.name);
    scenario.workloads.push_back(std::move(draft.workload));
  }
  scenario.daemon_sets = std::move(objects.daemon_sets);
  scenario.nodes = std::move(objects.nodes);
  scenario.disruption_budgets = std::move(objects.disruption_budgets);
  scenario.policies = std::move(objects.policies);
  scenario.not_modelled = std::move(not_modelled_);
  add_pools(std::move(objects.pools), scenario);
  for (Entry& entry : entries_) {
    std::ranges::move(entry.subject.not_modelled, std::back_inserter(scenario.not_modelled));
  }
  return scenario;
}

Scenario ManifestReader::finish() {
  if (faults_.empty() && !read_something_ && (first_passed_over_ || !not_modelled_.empty())) {
    if (first_passed_over_) throw InputError(*first_passed_over_);
    throw InputError({.code = "no-manifests",
                      .place = not_modelled_.front().place,
                      .message = "this is empty, and there is no other input",
                      .remedy = "check the command that wrote it"});
  }
  if (stacks_) stacks_->previous_pools = pools_before_previews();
  number_generated_names();
  Scenario scenario = read_entries();
  scenario.stacks = stacks_;
  scenario.removed_apis = std::move(removed_apis_);
  return scenario;
}

}  // namespace poolwright
