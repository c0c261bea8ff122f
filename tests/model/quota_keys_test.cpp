#include "model/quota_keys.hpp"

#include <doctest/doctest.h>

namespace poolwright::test {
namespace {

TEST_CASE("only the requests form of a device's name limits it") {
  CHECK(working_quota_key("nvidia.com/gpu") == "requests.nvidia.com/gpu");
  CHECK(working_quota_key("limits.nvidia.com/mig-1g.10gb") == "requests.nvidia.com/mig-1g.10gb");
  for (const char* key : {"requests.nvidia.com/gpu", "limits.cpu", "pods", "secrets", "count/jobs.batch",
                          "fast.storageclass.storage.k8s.io/requests.storage",
                          "gpu.nvidia.com.deviceclass.resource.k8s.io/devices"}) {
    CAPTURE(key);
    CHECK_FALSE(working_quota_key(key));
  }
}

TEST_CASE("a quota key says what a pod is charged for") {
  CHECK(pod_charge("ephemeral-storage")->of == PodCharge::Of::request);
  CHECK(pod_charge("limits.ephemeral-storage")->of == PodCharge::Of::limit);
  CHECK(pod_charge("count/pods")->of == PodCharge::Of::any_pod);
  CHECK(pod_charge("requests.hugepages-2Mi")->resource.ends_with("hugepages-2Mi"));
  CHECK_FALSE(pod_charge("requests.storage"));
  CHECK_FALSE(pod_charge("limits.hugepages-2Mi"));
}

}  // namespace
}  // namespace poolwright::test
