"""Whole-process costs of shell commands."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

Rows = Iterator[tuple[object, ...]]
PEERS = Path(__file__).resolve().with_name("peers")
# Each program runs with the threads that it would choose, and with compiled modules.
ENVIRONMENT = {
    k: v for k, v in os.environ.items() if "THREADS" not in k and not k.startswith("PYTHON")
}
ENVIRONMENT["PATH"] = f"{Path(sys.executable).parent}:{ENVIRONMENT['PATH']}"
ONE_THREAD = "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1"
MEMORY_EVERY = 0.03  # seconds


class Cost(NamedTuple):
    """Seconds, and the peak memory of all its processes, if that was watched."""

    cpu: float
    wall: float
    megabytes: float


def shell(command: str) -> None:
    """Run a command that must succeed."""
    subprocess.run(["bash", "-eo", "pipefail", "-c", command], env=ENVIRONMENT, check=True)


def _megabytes(root: psutil.Process) -> float:
    """The largest process's resident memory, and what each of the others holds alone."""
    with suppress(psutil.Error):
        *others, largest = sorted(
            [root, *root.children(recursive=True)], key=lambda own: own.memory_info().rss
        )
        return (largest.memory_info().rss + sum(p.memory_full_info().uss for p in others)) / 2**20
    return 0


def once(command: str, feed: str = "", memory: bool = False) -> Cost:
    """Return one run's cost. `feed` is a command that is piped in, whose cost isn't counted.

    Watching the `memory` takes some of a core, and so spoils the wall time.
    """
    began, peak = time.perf_counter(), 0.0
    with subprocess.Popen(["bash", "-c", feed], stdout=subprocess.PIPE) as feeder:
        process = psutil.Popen(
            ["bash", "-c", command], stdin=feeder.stdout, stdout=subprocess.DEVNULL, env=ENVIRONMENT
        )
        while memory and process.status() != psutil.STATUS_ZOMBIE:
            peak = max(peak, _megabytes(process))
            time.sleep(MEMORY_EVERY)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            feeder.kill()
            raise SystemExit(f"failed: {command}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, peak)


def compare(*commands: str | tuple[str, str], times: int = 3) -> list[Cost]:
    """Return medians. The commands take turns, so that a slow spell hits them alike."""
    runs = [[once(*([c] if isinstance(c, str) else c)) for c in commands] for _ in range(times)]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*runs, strict=True)]


def reference(script: str) -> str:
    """Return the command of a yardstick that runs in our own environment."""
    return f"{ONE_THREAD} python {PEERS}/run_{script}.py"


def peer(environment: str, script: str = "") -> str:
    """Return the command of a script that runs in a peer's own environment."""
    return f"peers/{environment}/bin/python {PEERS}/run_{script or environment}.py"
