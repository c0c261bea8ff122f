"""From a node's GPUs to an HPA: the device plugin, the exporter, Prometheus and the metrics APIs."""

import json
from collections.abc import Mapping
from typing import Any, Literal

import pulumi
import pulumi_kubernetes as k8s

from ._charts import DCGM_EXPORTER, DEVICE_PLUGIN, METRICS_SERVER, PROMETHEUS, PROMETHEUS_ADAPTER
from ._component import Component, Overrides, plain
from ._device_plugin import GPU_PRESENT

_METRIC = "DCGM_FI_DEV_GPU_UTIL"
_SYSTEM = "kube-system"  # GKE admits pods of the charts' priority class only here.
_PROMETHEUS, _PROMETHEUS_PORT = "gpu-prometheus", 9090
# The label that each cloud, or Karpenter, gives a node with NVIDIA GPUs.
_GPU_NODES = {
    "aws": {"key": "karpenter.k8s.aws/instance-gpu-manufacturer", "operator": "In", "values": ["nvidia"]},
    "azure": {"key": "kubernetes.azure.com/accelerator", "operator": "In", "values": ["nvidia"]},
    "gcp": {"key": "cloud.google.com/gke-accelerator", "operator": "Exists"},
}
_ADAPTER_RULE = {
    "seriesQuery": f'{_METRIC}{{namespace!="",pod!=""}}',
    "resources": {"overrides": {"namespace": {"resource": "namespace"}, "pod": {"resource": "pod"}}},
    "metricsQuery": "avg by (<<.GroupBy>>) (avg_over_time(<<.Series>>{<<.LabelMatchers>>}[2m]))",
}


def _on_gpu_nodes(cloud: str) -> dict[str, Any]:
    labels = [_GPU_NODES[cloud], {"key": GPU_PRESENT, "operator": "In", "values": ["true"]}]
    any_of = {"nodeSelectorTerms": [{"matchExpressions": [label]} for label in labels]}
    return {
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": any_of}},
        "tolerations": [{"operator": "Exists"}],
    }


def _exporter_values(cloud: str) -> dict[str, Any]:
    values = _on_gpu_nodes(cloud) | {"serviceMonitor": {"enabled": False}}
    if cloud == "gcp":  # GKE has no NVIDIA runtime to mount the driver, and its plugin names GPUs by device.
        values |= {
            "securityContext": {"privileged": True, "allowPrivilegeEscalation": True},
            "extraHostVolumes": [{"name": "driver", "hostPath": "/home/kubernetes/bin/nvidia"}],
            "extraVolumeMounts": [{"name": "driver", "mountPath": "/usr/local/nvidia", "readOnly": True}],
            "extraEnv": [{"name": "DCGM_EXPORTER_KUBERNETES_GPU_ID_TYPE", "value": "device-name"}],
        }
    return values


def _prometheus_values() -> dict[str, Any]:
    exporters = {"role": "pod", "label": f"app.kubernetes.io/name={DCGM_EXPORTER.name}"}
    # The job adds no `pod` or `namespace` of its own, so those stay the workload's.
    job = {
        "job_name": "dcgm-exporter",
        "scrape_interval": "30s",
        "kubernetes_sd_configs": [
            {"role": "pod", "namespaces": {"names": [_SYSTEM]}, "selectors": [exporters]}
        ],
    }
    return {
        "server": {
            "fullnameOverride": _PROMETHEUS,
            "service": {"servicePort": _PROMETHEUS_PORT},
            "persistentVolume": {"enabled": False},  # A new EKS cluster has nothing to provide one.
        },
        "extraScrapeConfigs": f"- {json.dumps(job)}\n",
        "alertmanager": {"enabled": False},
        "prometheus-node-exporter": {"enabled": False},
        "prometheus-pushgateway": {"enabled": False},
    }


class GpuTracking(Component):
    """Offers NVIDIA GPUs to pods, records how busy they are, and serves that to HPAs. One for a cluster.

    Args:
        namespace: Is created, for Prometheus and its adapter.
        device_plugin: By default installed, except on GKE, which has its own.
        metrics_server: By default installed only on EKS, as GKE and AKS have one.
        plugin_configs: The device plugin's configs by name, such as `EksNodeGroups.plugin_configs`.
    """

    prometheus_url: pulumi.Output[str]  #: Inside the cluster.

    def __init__(
        self,
        name: str,
        *,
        cloud: Literal["aws", "gcp", "azure"],
        namespace: pulumi.Input[str] = "gpu-tracking",
        device_plugin: bool | None = None,
        metrics_server: bool | None = None,
        plugin_configs: Mapping[str, str] | None = None,
        overrides: Overrides | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        plain(
            cloud=cloud,
            device_plugin=device_plugin,
            metrics_server=metrics_server,
            plugin_configs=plugin_configs,
        )
        if cloud not in _GPU_NODES:
            raise ValueError(f'`cloud` must be "aws", "gcp" or "azure", not {cloud!r}')
        device_plugin = cloud != "gcp" if device_plugin is None else device_plugin
        metrics_server = cloud == "aws" if metrics_server is None else metrics_server
        if plugin_configs and not device_plugin:
            raise ValueError("`plugin_configs` would do nothing, as the device plugin is not installed")
        super().__init__("poolwright:kubernetes:GpuTracking", name, overrides, opts)
        release = k8s.helm.v3.Release
        if device_plugin:
            values = _on_gpu_nodes(cloud)
            if plugin_configs:
                whole_gpus = {"default": json.dumps({"version": "v1"})}
                values["config"] = {"map": whole_gpus | dict(plugin_configs), "default": "default"}
            self._child(release, "device-plugin", **DEVICE_PLUGIN.release(_SYSTEM), values=values)
        if metrics_server:
            self._child(release, "metrics-server", **METRICS_SERVER.release(_SYSTEM))
        self._child(
            release, "dcgm-exporter", **DCGM_EXPORTER.release(_SYSTEM), values=_exporter_values(cloud)
        )

        home = self._child(k8s.core.v1.Namespace, "namespace", metadata={"name": namespace})
        prometheus = self._child(
            release,
            "prometheus",
            pulumi.ResourceOptions(depends_on=[home]),
            **PROMETHEUS.release(namespace, _PROMETHEUS),
            values=_prometheus_values(),
        )
        host = pulumi.Output.concat("http://", _PROMETHEUS, ".", namespace, ".svc")
        self._child(
            release,
            "adapter",
            pulumi.ResourceOptions(depends_on=[prometheus]),
            **PROMETHEUS_ADAPTER.release(namespace),
            values={
                "prometheus": {"url": host, "port": _PROMETHEUS_PORT},
                "rules": {"default": False, "custom": [_ADAPTER_RULE]},
            },
        )
        self.prometheus_url = pulumi.Output.concat(host, f":{_PROMETHEUS_PORT}")
        self._done(prometheus_url=self.prometheus_url)


class GpuAutoscaler(Component):
    """An HPA that scales a Deployment by how busy its GPUs are, as `GpuTracking` measures it.

    It suits servers and queue workers, not trainers, which are busy at any size. Leave `replicas` out of
    the Deployment.

    Args:
        deployment: Its name.
        target_utilization: The percentage of the time that GPUs should be busy.
    """

    def __init__(
        self,
        name: str,
        *,
        deployment: pulumi.Input[str],
        namespace: pulumi.Input[str],
        max_replicas: pulumi.Input[int],
        min_replicas: pulumi.Input[int] = 1,
        target_utilization: int = 70,
        overrides: Overrides | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        plain(target_utilization=target_utilization)
        if not 1 <= target_utilization < 100:
            raise ValueError(f"`target_utilization` is a percentage, from 1 to 99, not {target_utilization}")
        if isinstance(min_replicas, int) and min_replicas < 1:
            raise ValueError("`min_replicas` must be at least 1: with no pod there is no metric to scale on")
        if isinstance(min_replicas, int) and isinstance(max_replicas, int) and min_replicas > max_replicas:
            raise ValueError("`min_replicas` is above `max_replicas`")
        super().__init__("poolwright:kubernetes:GpuAutoscaler", name, overrides, opts)
        target = {"type": "AverageValue", "average_value": str(target_utilization)}
        busy = {"metric": {"name": _METRIC}, "target": target}
        self._child(
            k8s.autoscaling.v2.HorizontalPodAutoscaler,
            "hpa",
            metadata={"name": deployment, "namespace": namespace},
            spec={
                "scale_target_ref": {"api_version": "apps/v1", "kind": "Deployment", "name": deployment},
                "min_replicas": min_replicas,
                "max_replicas": max_replicas,
                "metrics": [{"type": "Pods", "pods": busy}],
            },
        )
        self._done()
