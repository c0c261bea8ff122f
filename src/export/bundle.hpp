// An input as a folder of files, which can be edited object by object and read again.
#pragma once

#include <poolwright/export.hpp>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "document/document.hpp"

namespace poolwright {

/// Cheap to copy. Places are those of the text as it was at the last `settle`.
class Bundle {
 public:
  using Edit = std::function<NodePtr(const NodePtr&)>;

  /// The sources must be text, regular files or folders, and must read as a scenario. Job tables, and files
  /// that hold no input, are left out.
  Bundle(const std::vector<Source>& sources, TableOptions table);

  /// Replaces the outermost map at this place.
  void edit(const Place& place, const Edit& change);
  /// The map at this place, as it is now.
  [[nodiscard]] NodePtr at(const Place& place) const;
  /// Offers each object, the items of a List too. `change` returns it, another in its place, or null.
  void edit_objects(const Edit& change);
  [[nodiscard]] std::vector<NodePtr> objects() const;

  /// Appends an object to a new file of about this name.
  void add(const std::string& name, const NodePtr& object);
  void add_text(const std::string& name, std::string text);
  void note(std::string sentence);

  /// Writes the edits into the text, so that a scenario read from `files` has places that `edit` takes.
  void settle();

  [[nodiscard]] std::vector<ExportFile> files() const;
  [[nodiscard]] Export exported() const;
  /// `source` is as a scenario's places have it.
  [[nodiscard]] bool is_job_table(const std::string& source) const { return job_tables_.contains(source); }

 private:
  struct Written {
    std::string source{};    ///< Empty for a new file.
    std::string original{};  ///< As the source had it.
    std::string text{};
    std::vector<NodePtr> documents{};
    bool marked = false;  ///< Whether the source has UTF-8's byte order mark, and
    bool crlf = false;    ///< Windows' line ends. The texts have neither.

    [[nodiscard]] std::string as_saved(std::string_view plain) const;
  };
  struct File {
    std::shared_ptr<const Written> written{};
    std::vector<NodePtr> documents{};  ///< One, or null, for each that is written; then any that are added.
  };

  void load(const std::string& source, std::string name, const std::string& bytes, bool in_folder);
  [[nodiscard]] std::string unused_name(const std::string& wanted) const;
  [[nodiscard]] static std::string text_of(const std::string& name, const File& file);

  TableOptions table_;
  std::map<std::string, File> files_;
  std::map<std::string, std::string> added_;  ///< The names of new files, by those that were asked for.
  std::set<std::string> job_tables_;
  std::set<std::string> inputs_;
  std::vector<std::string> notes_;
};

/// The same, with what can be read only once, such as a pipe, as text.
std::vector<Source> rereadable(std::vector<Source> sources);

}  // namespace poolwright
