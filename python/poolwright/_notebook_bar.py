"""A progress bar in a Jupyter cell. It is plain HTML, so it needs no widgets or extensions."""

import html
import multiprocessing
import threading
import time
from typing import Any

_QUIET_SECONDS = 0.5
_SECONDS_APART = 0.2


class NotebookBar:
    """Appears once a call has proved slow."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._due = _QUIET_SECONDS
        self._handle: Any = None

    def __call__(self, stage: str, _seconds: float, done: float) -> None:
        """`done` is negative if it is unknown."""
        seconds = time.monotonic() - self._start
        if seconds < self._due or not _has_a_cell():
            return
        self._due = seconds + _SECONDS_APART
        value, share = (f' value="{done:.3f}"', f"{int(done * 100)}%, ") if done >= 0 else ("", "")
        words = f"{stage}... {share}{seconds:.1f} s"
        bar = f'<progress{value} style="width: 16em; vertical-align: middle"></progress> {html.escape(words)}'
        self._show({"text/html": bar, "text/plain": words})

    def close(self) -> None:
        if self._handle:
            self._show({"text/html": "", "text/plain": ""})

    def _show(self, content: dict[str, str]) -> None:
        from IPython.display import display

        if self._handle:
            self._handle.update(content, raw=True)
        else:
            self._handle = display(content, raw=True, display_id=True)


def _has_a_cell() -> bool:
    """Workers have none: their bars would land in whichever cell is running."""
    from IPython import get_ipython

    is_worker = multiprocessing.parent_process() or threading.current_thread() is not threading.main_thread()
    return not is_worker and hasattr(get_ipython(), "kernel")
