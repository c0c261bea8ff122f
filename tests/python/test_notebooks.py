"""poolwright in a real Jupyter kernel."""

import os
import subprocess
import sys
import time

import nbformat
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

from support import ROOT, hard_manifests

FOLDER = ROOT / "examples/notebooks"


class Kernel:
    def __init__(self, manager, client):
        self.interrupt, self._client = manager.interrupt_kernel, client

    def run(self, code, watch=lambda output: None):
        """The cell's outputs, each with its `kind`."""
        outputs = []

        def keep(message):
            if message["msg_type"] not in ("status", "execute_input"):
                outputs.append({"kind": message["msg_type"], **message["content"]})
                watch(outputs[-1])

        self._client.execute_interactive(code, output_hook=keep, timeout=120, stop_on_error=False)
        return outputs


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    home = tmp_path_factory.mktemp("kernel")
    manager = KernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # This Python, whatever else is installed.
        transport="ipc",
        ip=str(home / "ipc"),
        connection_file=str(home / "connection.json"),
    )
    env = {key: value for key, value in os.environ.items() if key != "MPLBACKEND"}
    manager.start_kernel(cwd=str(FOLDER), env={**env, "IPYTHONDIR": str(home)})
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=60)
        yield Kernel(manager, client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture
def slow(kernel, tmp_path):
    """Defines `slow`, a plan that takes as long as it is let."""
    (tmp_path / "hard.json").write_text(hard_manifests())
    call = f"functools.partial(pw.plan, {str(tmp_path)!r}, effort=1000, threads=1)"
    assert kernel.run(f"import functools, poolwright as pw; slow = {call}") == []


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_an_example_notebook_is_stored_bare_and_runs_cleanly(kernel, path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    kernel.run("%reset -f")
    outputs = [output for cell in cells for output in kernel.run(cell.source)]
    faults = [one for one in outputs if one["kind"] == "error" or one.get("name") == "stderr"]
    assert [one for one in faults if "font cache" not in one.get("text", "")] == []
    shown = [one.get("data", {}) for one in outputs]
    assert any("image/png" in data for data in shown)
    assert any('class="poolwright' in data.get("text/html", "") for data in shown)


def test_a_quick_call_shows_its_tables_and_a_plot_is_shown_once(kernel):
    kernel.run("import poolwright as pw; plan = pw.plan('../training')")
    (shown,) = kernel.run("plan")
    assert shown["data"]["text/plain"].startswith("Nodes to buy\n")
    assert "<table>" in shown["data"]["text/html"]
    assert sum("image/png" in one.get("data", {}) for one in kernel.run("plan.plot()")) == 1


def test_a_slow_call_has_a_bar_and_the_stop_button_ends_it(kernel, slow):
    stopped = []

    def watch(output):
        if output["kind"] == "update_display_data" and not stopped:
            stopped.append(time.monotonic())
            kernel.interrupt()

    first, *updates, error = kernel.run("slow()", watch)
    assert time.monotonic() - stopped[0] < 5
    assert (first["kind"], first["data"]["text/html"][:9]) == ("display_data", "<progress")
    assert {one["transient"]["display_id"] for one in updates} == {first["transient"]["display_id"]}
    assert (updates[-1]["data"]["text/html"], error["ename"]) == ("", "KeyboardInterrupt")
    assert kernel.run("pw.plan('../training').optimal")[-1]["data"]["text/plain"] == "True"


def test_there_is_no_bar_with_a_callback_or_on_another_thread(kernel, slow):
    code = """
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor() as workers:
    other = workers.submit(slow, time_limit_seconds=0.8)
    own = slow(time_limit_seconds=0.8, on_progress=lambda progress: None)
assert own.time_limit_hit and other.result().time_limit_hit
"""
    assert kernel.run(code) == []


def test_no_view_is_loaded_before_it_is_used():
    code = """
import sys, poolwright._cli, poolwright as pw
plan = pw.plan(pw.Workload("a", cpu=1))
print(*sys.modules)
plan._repr_html_()
print(*sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    before, after = ({*line.split()} for line in done.stdout.splitlines())
    assert not {f"poolwright._{name}" for name in ("html", "plots", "records", "notebook_bar")} & before
    assert not {"matplotlib", "pandas", "IPython"} & after
