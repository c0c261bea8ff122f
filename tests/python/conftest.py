from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import JOB, POOL  # noqa: E402


@pytest.fixture
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """The working directory, which holds in/pool.yaml and in/job.yaml."""
    (tmp_path / "in").mkdir()
    (tmp_path / "in/pool.yaml").write_text(POOL)
    (tmp_path / "in/job.yaml").write_text(JOB)
    monkeypatch.chdir(tmp_path)
    return tmp_path
