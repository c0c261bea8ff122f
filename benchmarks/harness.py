"""What the benchmarks share: where the instances are, timing a process, and Markdown rows."""

import os
import platform
import re
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("POOLWRIGHT_SHARED", _ROOT.parent / "shared")).resolve()
CATALOG = SHARED / "data/catalogs/aws-us-east-1.csv"


def run_python(output: Path, *args: object) -> tuple[float, float]:
    """Gives wall seconds and peak MB. A child starts at its parent's peak, so we import neither solver."""
    began = time.perf_counter()
    with (
        output.open("wb") as out,
        subprocess.Popen([sys.executable, *map(str, args)], stdout=out, cwd=_ROOT) as child,
    ):
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"benchmarks: this failed: python {' '.join(map(str, args))}")
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    processor = model[1] if model else platform.machine()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{processor}, {len(os.sched_getaffinity(0))} cores, {memory:.0f} GiB, "
        f"{platform.system()}; Python {platform.python_version()}, poolwright {version('poolwright')}, "
        f"OR-Tools {version('ortools')}"
    )


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def head(*titles: str, text: int = 1) -> None:
    """The first `text` columns are aligned to the left."""
    row(*titles)
    row(*["---"] * text, *["---:"] * (len(titles) - text))
