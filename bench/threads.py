#!/usr/bin/env python3
"""Compares the rate of one-word operations from two threads with that from one, with each MPI.

The target sleeps, so two cores are enough. See mpis.py for the MPIs.
"""
import argparse
import statistics
import sys
from collections import defaultdict
from pathlib import Path

import mpis
from console import note, positive, show_progress

JOB_SECONDS = 20
WINDOWS = {"node": ["allocate", "create"], "tcp": ["create"]}

# For each row, the rates with one thread and with two, of every round.
Samples = dict[str, list[tuple[float, float]]]


def run_job(mpi: mpis.Mpi, program: Path, window: str, samples: Samples) -> None:
    """A peer that fails keeps the rows that it finished."""
    show_progress(f"{mpi.name}, {window}")
    job = mpi.launch(2, ["--bind-to", "none", str(program), window], JOB_SECONDS, [])
    for line in job.stdout.splitlines():
        if line.count("\t") == 2:
            row, one, two = line.split("\t")
            samples[row].append((float(one), float(two)))
    if job.returncode != 0:
        failure = f"{mpi.name}, {window}: {mpis.describe_failure(job, JOB_SECONDS)}"
        if mpi.is_ours:
            sys.exit(failure)
        note(failure)


def print_table(name: str, samples: Samples) -> None:
    print(f"{name + ', Mop/s':44} {'one thread':>11} {'two threads':>12} {'ratio':>6}")
    for row, rates in samples.items():
        one, two = (statistics.median(column) for column in zip(*rates))
        print(f"  {row:42} {one:11.3f} {two:12.3f} {two / one:6.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--route", type=str.lower, choices=WINDOWS, default="node",
                        help="shared memory, or TCP as between two hosts (default: node)")
    parser.add_argument("--rounds", type=positive, default=3, metavar="N",
                        help="repeat everything, and take the medians (default: 3)")
    options = parser.parse_args()
    programs = mpis.contenders("threads", options.route)
    results: dict[mpis.Mpi, Samples] = {mpi: defaultdict(list) for mpi in programs}
    for _ in range(options.rounds):
        for window in WINDOWS[options.route]:
            for mpi, program in programs.items():
                run_job(mpi, program, window, results[mpi])
    show_progress("")
    for mpi, samples in results.items():
        print_table(mpi.name, samples)


if __name__ == "__main__":
    main()
