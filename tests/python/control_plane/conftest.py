from collections.abc import Iterator
from pathlib import Path

import pytest

from conda_forge import UnavailableError

from . import hardware, programs, servers
from .api import Api
from .cluster import Cluster


@pytest.fixture(scope="package")
def found() -> dict[str, Path]:
    try:
        return programs.find()
    except UnavailableError as error:
        pytest.skip(f"no control plane: {error}")


@pytest.fixture(scope="package")
def api(found: dict[str, Path], tmp_path_factory: pytest.TempPathFactory) -> Iterator[Api]:
    with servers.running(found, tmp_path_factory.mktemp("control-plane")) as client:
        yield client


@pytest.fixture
def cluster(api: Api) -> Iterator[Cluster]:
    """It has no nodes and no pods."""
    empty = Cluster(api)
    yield empty
    empty.clear()


@pytest.fixture(scope="package")
def catalog(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("catalog") / "types.csv"
    path.write_text(hardware.catalog_text())
    return path
