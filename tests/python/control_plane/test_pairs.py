"""One pod and one node: poolwright and kube-scheduler agree on whether it fits."""

from collections import Counter
from pathlib import Path

import pytest

import poolwright

from . import scenarios
from .cluster import Cluster
from .hardware import Pool
from .manifests import Manifest
from .pairs import SUBJECTS, Site

SEEDS = scenarios.SEEDS[::4]
EACH = 9  # Pods for each subject in each cluster.
NO_LAUNCHES = Pool("none", ("absent.type",))


def probes(site: Site) -> list[tuple[str, Manifest]]:
    return [(subject, site.probe(f"probe-{k}", subject)) for k, subject in enumerate([*SUBJECTS] * EACH)]


def fits(catalog: Path, site: Site, pod: Manifest) -> bool:
    inputs = (NO_LAUNCHES.manifests(), site.namespaces, site.nodes, site.running, pod)
    plan = poolwright.plan(inputs, catalog=catalog, threads=1)
    assert plan.nodes == ()
    assert len(plan.existing_nodes) + len(plan.unplaced) == 1
    return bool(plan.existing_nodes)


@pytest.mark.parametrize("seed", SEEDS)
def test_scheduler_agrees_on_each_pair(cluster: Cluster, catalog: Path, seed: int) -> None:
    site = Site(seed)
    cluster.add_policies(site.namespaces)
    cluster.set_up(site.nodes, site.running)
    disagreements = []
    for _, pod in probes(site):
        ours, refusal = fits(catalog, site, pod), cluster.first_verdict(pod)
        if ours and refusal:  # The scheduler may not have seen the last pod go.
            refusal = "".join(cluster.pending().values())
        if ours == bool(refusal):
            disagreements.append((pod, refusal or "bound"))
        cluster.remove(pod)
    assert disagreements == []


def test_pairs_are_many_and_go_both_ways(catalog: Path) -> None:
    answers = Counter(
        (subject, fits(catalog, site, pod)) for site in map(Site, SEEDS) for subject, pod in probes(site)
    )
    assert answers.total() >= 500
    for subject in SUBJECTS:
        assert 0.2 < answers[subject, True] / (EACH * len(SEEDS)) < 0.8, answers
