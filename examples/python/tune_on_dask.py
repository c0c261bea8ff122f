"""Tunes a week of jobs with the simulations spread over a Dask cluster."""

from pathlib import Path

from distributed import Client, LocalCluster

import poolwright

WEEK = Path(__file__).resolve().parents[1] / "week"


def local_cluster() -> LocalCluster:
    """Any cluster will do, if its workers have the same version of poolwright."""
    return LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


def main() -> None:
    with local_cluster() as cluster, Client(cluster) as client:
        print(poolwright.tune(WEEK, executor=client.get_executor(pure=False)))


if __name__ == "__main__":
    main()
