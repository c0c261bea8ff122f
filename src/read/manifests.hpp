// From documents to a scenario's pools and workloads.
#pragma once

#include <poolwright/error.hpp>
#include <poolwright/model/scenario.hpp>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "document/document.hpp"
#include "pulumi/stacks.hpp"
#include "read/objects.hpp"

namespace poolwright {

/// Whether the object is of a kind and version that has a reader, and could bear on an answer.
bool is_read_object(const NodePtr& object);

/// Gathers objects from any number of files, and every fault in them, so that one run reports them all.
class ManifestReader {
 public:
  /// A file that was named must hold manifests. One found in a folder may be anything, such as Helm values.
  enum class Found { by_name, in_folder };

  void add(std::string_view bytes, const std::string& file, Found found);
  /// A table of a load over time.
  void add_series(std::string_view bytes, const std::string& file, Found found);
  void add_fault(const InputError& error);
  /// Notes something in a folder that is not read. That is an error only if there is no other input.
  void pass_over(const Place& place, const std::string& reason, const std::string& remedy);

  /// The same without the note, for what could change no answer.
  void pass_over_quietly(const Place& place, const std::string& reason, const std::string& remedy);
  /// Says that there is input of another format, so that there need be no manifest.
  void expect_none() { read_something_ = true; }

  /// The scenario, without a catalog. Throws InputError if anything was at fault.
  Scenario finish();

 private:
  struct Entry {
    NodePtr node;
    Subject subject;
    std::string kind;
    std::string api_version;
    std::string name;
    void (*read)(const Object&, Objects&);
    bool generated_name;  ///< Then `name` is only a prefix, until every file is in.
  };

  /// Empty if the file is passed over.
  std::vector<NodePtr> parse(std::string_view bytes, const std::string& file, Found found);
  /// Runs the step, and keeps its faults to report with the rest.
  void gather(const std::function<void()>& step);
  void add_document(const NodePtr& node, const std::string& file, Found found, const std::string& list_kind,
                    const std::string& list_version);
  void identify(const NodePtr& node, const std::string& file, Found found, const std::string& list_kind,
                const std::string& list_version);
  void add_object(const NodePtr& node, const std::string& file, const std::string& kind,
                  const std::string& version);
  void add_entry(Entry entry);
  void number_generated_names();
  void read_replaced(Objects& objects);
  Scenario read_entries();
  // In stack_manifests.cpp.
  void add_stack(const NodePtr& document, const std::string& file);
  [[nodiscard]] std::optional<std::vector<NodePool>> pools_before_previews() const;

  std::vector<Entry> entries_;
  std::map<Identity, std::size_t> by_identity_;  ///< To an entry.
  std::map<Identity, Entry> replaced_;           ///< Objects of a dump that were defined again.
  std::optional<Diagnostic> first_passed_over_;
  std::vector<std::string> files_;
  std::vector<SpotTrace> traces_;
  std::vector<SeriesFile> series_;
  std::vector<detail::RemovedApi> removed_apis_;
  std::vector<NotModelled> not_modelled_;
  std::vector<Diagnostic> faults_;
  std::shared_ptr<detail::Stacks> stacks_;
  PoolOwners pool_owners_;
  std::vector<StackManifest> previews_;  ///< Whole documents.
  std::set<NodePtr> previewed_;          ///< The manifests that they became.
  bool read_something_ = false;
};

}  // namespace poolwright
