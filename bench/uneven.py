#!/usr/bin/env python3
"""Times ranks that work unevenly and meet at a barrier, with each MPI (see mpis.py).

They run alone, and then beside a busy loop on rank 0's core. There an MPI that yields the core
while it waits does not get it back for a whole time slice.
"""
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import mpis

ROUNDS = 3
JOB_SECONDS = 20


@contextmanager
def busy_neighbour() -> Iterator[None]:
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as loop:
        try:
            # Every launcher binds rank 0 to the first core that it may use.
            os.sched_setaffinity(loop.pid, {min(os.sched_getaffinity(0))})
            yield
        finally:
            loop.kill()


def time_step(mpi: mpis.Mpi, program: Path) -> float:
    job = mpi.launch(2, [str(program)], JOB_SECONDS, [])
    if job.returncode != 0:
        sys.exit(f"{mpi.name}: {mpis.describe_failure(job, JOB_SECONDS)}")
    return float(job.stdout.split()[-1])


def measure(mpi: mpis.Mpi, program: Path) -> tuple[float, float]:
    alone = time_step(mpi, program)
    with busy_neighbour():
        return alone, time_step(mpi, program)


def main() -> None:
    programs = mpis.contenders("uneven", "node")
    rounds = [[measure(mpi, program) for mpi, program in programs.items()] for _ in range(ROUNDS)]
    print(f"{'us for a step':14} {'alone':>10} {'beside a busy loop':>20}")
    for mpi, samples in zip(programs, zip(*rounds)):
        alone, beside = (statistics.median(column) for column in zip(*samples))
        print(f"{mpi.name:14} {alone:10.0f} {beside:20.0f}")


if __name__ == "__main__":
    main()
