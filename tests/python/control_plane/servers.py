"""Runs etcd and the Kubernetes servers as child processes that listen on the loopback address only."""

import contextlib
import http.client
import json
import secrets
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .api import HOST, Api, ApiError, wait_for

# poolwright reads `minReplicas: 0` and `tolerance`, which 1.34 has behind these.
GATES = "HPAScaleToZero=true,HPAConfigurableTolerance=true"


def _free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def _write(path: Path, content: object) -> Path:
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def certify(openssl: Path, folder: Path) -> tuple[Path, Path]:
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    subject = ["-subj", "/CN=poolwright-test", "-addext", f"subjectAltName=IP:{HOST}"]
    command = [openssl, "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-days", "2", *subject]
    subprocess.run([*command, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    return key, certificate


def _kubeconfig(server: str, certificate: Path, token: str) -> dict[str, object]:
    entries = {
        "cluster": {"server": server, "certificate-authority": str(certificate)},
        "user": {"token": token},
        "context": {"cluster": "test", "user": "test"},
    }
    lists = {f"{kind}s": [{"name": "test", kind: entry}] for kind, entry in entries.items()}
    return {"apiVersion": "v1", "kind": "Config", "current-context": "test", **lists}


def _scheduler_config(kubeconfig: Path) -> dict[str, object]:
    return {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": str(kubeconfig), "qps": 5000, "burst": 5000},
        "leaderElection": {"leaderElect": False},
        "podInitialBackoffSeconds": 1,
        "podMaxBackoffSeconds": 1,
        # Preemption would let a pod bind to an overfull node by evicting another.
        "profiles": [{"plugins": {"postFilter": {"disabled": [{"name": "*"}]}}}],
    }


class _Children(contextlib.ExitStack):
    def __init__(self, programs: dict[str, Path], folder: Path) -> None:
        super().__init__()
        self._programs = programs
        self._folder = folder
        self._started: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, **flags: object) -> None:
        arguments = [f"--{flag.replace('_', '-')}={value}" for flag, value in flags.items()]
        with (self._folder / f"{name}.log").open("w") as log:
            # No environment: a proxy or an ETCD_ variable would send them elsewhere.
            child = subprocess.Popen(
                [self._programs[name], *arguments], env={}, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self._started[name] = child
        self.callback(child.wait)
        self.callback(child.kill)

    def wait_until_served(self, api: Api, path: str) -> None:
        def served() -> bool:
            for name, child in self._started.items():
                if child.poll() is not None:
                    raise RuntimeError(f"{name} ended:\n{(self._folder / f'{name}.log').read_text()[-2000:]}")
            try:
                api.get(path)
            except (OSError, http.client.HTTPException, ApiError):
                return False
            return True

        wait_for(f"{path} (the logs are in {self._folder})", served)


@contextlib.contextmanager
def running(programs: dict[str, Path], folder: Path) -> Iterator[Api]:
    """`folder` is empty and private. It takes the keys, the data and the logs."""
    store_port, peer_port, port = _free_ports(3)
    store, peer, server = (
        f"http://{HOST}:{store_port}",
        f"http://{HOST}:{peer_port}",
        f"https://{HOST}:{port}",
    )
    key, certificate = certify(programs["openssl"], folder)
    token = secrets.token_urlsafe()
    kubeconfig = _write(folder / "kubeconfig", _kubeconfig(server, certificate, token))

    with _Children(programs, folder) as children, contextlib.closing(Api(port, certificate, token)) as api:
        children.start(
            "etcd",
            data_dir=folder / "etcd",
            listen_client_urls=store,
            advertise_client_urls=store,
            listen_peer_urls=peer,
            initial_advertise_peer_urls=peer,
            initial_cluster=f"default={peer}",
        )
        children.start(
            "kube-apiserver",
            etcd_servers=store,
            bind_address=HOST,
            advertise_address=HOST,
            secure_port=port,
            endpoint_reconciler_type="none",  # It would refuse a loopback address.
            tls_cert_file=certificate,
            tls_private_key_file=key,
            token_auth_file=_write(folder / "tokens", f"{token},test,test,system:masters\n"),
            anonymous_auth="false",
            authorization_mode="RBAC",
            service_account_issuer=server,
            service_account_key_file=key,
            service_account_signing_key_file=key,
            service_cluster_ip_range="10.96.0.0/24",
            feature_gates=GATES,
            # These wait for a kubelet, and for a controller that is not run.
            disable_admission_plugins="TaintNodesByCondition,ServiceAccount",
        )
        children.wait_until_served(api, "/readyz")
        children.start(
            "kube-scheduler",
            config=_write(folder / "scheduler.json", _scheduler_config(kubeconfig)),
            secure_port=0,
        )
        children.start(
            "kube-controller-manager",
            kubeconfig=kubeconfig,
            # The last only shows that it has started.
            controllers="resourcequota,horizontalpodautoscaling,serviceaccount",
            horizontal_pod_autoscaler_sync_period="250ms",
            concurrent_horizontal_pod_autoscaler_syncs=64,  # A sync that a test holds back keeps a worker.
            feature_gates=GATES,
            leader_elect="false",
            kube_api_qps=1000,
            kube_api_burst=1000,
            secure_port=0,
        )
        children.wait_until_served(api, "/api/v1/namespaces/default/serviceaccounts/default")
        yield api
