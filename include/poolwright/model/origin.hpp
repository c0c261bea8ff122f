#pragma once

#include <memory>
#include <string>

namespace poolwright {

namespace detail {
struct Node;
}

/// A position in an input. Lines and columns count from 1; 0 means unknown.
struct Place {
  std::string file{};
  int line = 0;
  int column = 0;
};

/// Where an object was read. Empty for one built in code.
struct Origin {
  Place place{};
  std::shared_ptr<const detail::Node> document{};  ///< Opaque: the object as written, unmodelled fields too.
};

/// Something in the input that could change an answer and that the model leaves out.
struct NotModelled {
  Place place{};
  std::string object{};  ///< Such as `Job "llama"`.
  std::string field{};   ///< A path within the object; empty if the whole object is left out.
  std::string message{};
};

namespace detail {

/// An object whose API version current releases no longer serve.
struct RemovedApi {
  Origin origin{};
  std::string object{};  ///< Such as `CronJob "nightly"`.
  std::string api_version{};
  std::string removed_in{};   ///< Such as `Kubernetes 1.25`.
  std::string replacement{};  ///< Such as `batch/v1`.
};

}  // namespace detail

}  // namespace poolwright
