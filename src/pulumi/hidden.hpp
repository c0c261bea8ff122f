// Secrets, and the values that a preview does not know yet. Neither may reach a manifest or a message.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/document.hpp"

namespace poolwright {

/// It takes null.
bool is_hidden(const NodePtr& node);

struct HiddenValue {
  std::string path;  ///< As in `containers[0].image`.
  bool secret = false;

  /// Whether it is, holds or lies within one of these paths, which have spaces between them and no indices.
  [[nodiscard]] bool touches(std::string_view paths) const;
  /// Whether one of these keys, with spaces between them, is on its path.
  [[nodiscard]] bool is_under(std::string_view keys) const;
  [[nodiscard]] std::string_view what() const { return secret ? "secret" : "unknown until the update"; }
};

struct Visible {
  NodePtr node;  ///< Null if the whole is hidden.
  std::vector<HiddenValue> hidden;
};

/// Also without Pulumi's own `__defaults` and the like, and with `2.0` as `2`. It takes null.
Visible without_hidden(const NodePtr& node);

}  // namespace poolwright
