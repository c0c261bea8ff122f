"""The library is a guest in a Python process: its threads, forks, locale and memory."""

import os
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import pytest

import poolwright as pw
from support import ROOT

TYPES = "instance_type,vcpus,memory_gib,on_demand_usd_per_hour\nm6a.large,2,8,0.1\n"


def printed(program, *args, **env):
    command = [sys.executable, "-c", "import sys, poolwright as pw\n" + textwrap.dedent(program), *args]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | env, capture_output=True, text=True, timeout=600
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_another_thread_runs_while_a_call_waits(tmp_path):
    # The call cannot end until this thread has written to the pipe.
    os.mkfifo(pipe := tmp_path / "in.yaml")
    program = """
        import threading
        call = threading.Thread(target=lambda: print(len(pw.inspect(sys.argv[1]).workloads)))
        call.start()
        with open(sys.argv[1], "w") as pipe:
            pipe.write("{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a}]}}")
        call.join()
    """
    assert printed(program, pipe) == "1\n"


def test_a_fork_after_a_solve_can_solve():
    program = """
        import multiprocessing
        def solve(_): return pw.plan("examples/training", threads=2)
        before = solve(0)
        with multiprocessing.get_context("fork").Pool(2) as children:
            print(children.map(solve, [0, 1]) == [before] * 2)
    """
    assert printed(program) == "True\n"


def test_eight_threads_get_the_same_answers_from_every_verb_at_once():
    verbs = [pw.plan, pw.check, pw.simulate, pw.export]
    alone = [verb(ROOT / "examples/gke").to_json() for verb in verbs]
    together = {}

    def ask(k):
        together[k] = verbs[k % 4](ROOT / "examples/gke").to_json()

    threads = [threading.Thread(target=ask, args=[k]) for k in range(8)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert [together[k] for k in range(8)] == alone * 2


def test_a_locale_with_a_decimal_comma_and_a_dotless_i_changes_nothing(tmp_path):
    if not Path("/usr/share/i18n/locales/tr_TR").exists():
        pytest.skip("needs the package locales")
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / "tr_TR"], check=True)
    program = """
        import locale
        locale.setlocale(locale.LC_ALL, sys.argv[1])
        print(locale.str(0.5))
        results = [verb("examples/gke") for verb in (pw.inspect, pw.check, pw.export)]
        results += [pw.plan("examples/training", effort=0.5), pw.usage("examples/usage")]
        results += [pw.simulate("examples/serving"), pw.tune("examples/week", effort=0.1)]
        for one in results:
            print(ascii((one.to_json(), str(one))))
    """
    plain, turkish = (printed(program, name, LOCPATH=str(tmp_path)).splitlines() for name in ("C", "tr_TR"))
    assert (plain[0], turkish[0]) == ("0.5", "0,5")
    assert turkish[1:] == plain[1:]


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="needs /proc")
def test_ten_thousand_calls_do_not_grow_the_process(tmp_path):
    (tmp_path / "types.csv").write_text(TYPES)
    program = """
        import contextlib, gc, mmap, pathlib
        pod, catalog = pw.Workload("w", cpu=1), sys.argv[1]
        def resident_after(calls):
            for _ in range(calls // 4):
                pw.plan(pod, catalog=catalog, threads=1, on_progress=lambda progress: None)
                pw.inspect(pod, catalog=catalog)
                with contextlib.suppress(pw.InputError):
                    pw.check(pw.Workload("w", cpu="1 core"), catalog=catalog)
                with contextlib.suppress(ZeroDivisionError):
                    pw.simulate(pod, catalog=catalog, on_progress=lambda progress: 1 / 0)
            gc.collect()
            return int(pathlib.Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
        before = resident_after(1000)
        print(resident_after(10_000) - before)
    """
    assert int(printed(program, tmp_path / "types.csv")) < 1 << 20  # 100 bytes a call.
