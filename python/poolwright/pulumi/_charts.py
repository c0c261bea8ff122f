"""The Helm charts that components install. A new version here upgrades every user's release."""

from typing import Any, NamedTuple


class Chart(NamedTuple):
    repository: str
    name: str
    version: str

    def release(self, namespace: object, name: str | None = None) -> dict[str, Any]:
        """Arguments for a helm.v3.Release. Its name is fixed, as its objects' names follow from it."""
        common = {"name": name or self.name, "namespace": namespace, "version": self.version}
        if self.repository.startswith("oci://"):
            return {**common, "chart": f"{self.repository}/{self.name}"}
        return {**common, "chart": self.name, "repository_opts": {"repo": self.repository}}


_PROMETHEUS_COMMUNITY = "https://prometheus-community.github.io/helm-charts"

# _karpenter_policies.py grants what this version needs.
KARPENTER = Chart("oci://public.ecr.aws/karpenter", "karpenter", "1.14.1")
KARPENTER_CRDS = KARPENTER._replace(name="karpenter-crd")
DEVICE_PLUGIN = Chart("https://nvidia.github.io/k8s-device-plugin", "nvidia-device-plugin", "0.20.1")
DCGM_EXPORTER = Chart("https://nvidia.github.io/dcgm-exporter/helm-charts", "dcgm-exporter", "4.8.4")
METRICS_SERVER = Chart("https://kubernetes-sigs.github.io/metrics-server", "metrics-server", "3.13.1")
PROMETHEUS = Chart(_PROMETHEUS_COMMUNITY, "prometheus", "29.8.0")
PROMETHEUS_ADAPTER = Chart(_PROMETHEUS_COMMUNITY, "prometheus-adapter", "5.3.0")
