#!/usr/bin/env python3
"""Times a small job at several sizes, and at two ranks beside the other MPIs (see mpis.py)."""
import statistics
import sys
import tempfile
from pathlib import Path

import mpis

ROUNDS = 7
COLUMNS = ["job ms", "init ms", "window ms", "resident MiB", "proportional MiB"]
# Timed inside the namespace, whose making is no part of the job.
TIMED = ["bash", "-c", 'start=$EPOCHREALTIME; "$@" && echo "$start $EPOCHREALTIME"', "-"]


def measure(mpi: mpis.Mpi, program: Path, ranks: int) -> list[float]:
    output = mpi.run(ranks, [str(program)], 120, ["env", "LC_ALL=C", *TIMED])
    if output is None:
        sys.exit(f"the job failed with {mpi.name} on {ranks} ranks")
    init, window, resident, proportional, start, end = map(float, output.split()[-6:])
    return [(end - start) * 1e3, init, window, resident / 1024, proportional / 1024]


def main() -> None:
    ours, peers = mpis.farside(), mpis.peers()
    jobs = [(peer, 2) for peer in peers] + [(ours, ranks) for ranks in (2, 32, 256)]
    with tempfile.TemporaryDirectory() as scratch:
        programs = {mpi: mpi.build([mpis.ROOT / "bench/scale/main.c"], Path(scratch))
                    for mpi in [*peers, ours]}
        rounds = [[measure(mpi, programs[mpi], ranks) for mpi, ranks in jobs] for _ in range(ROUNDS)]
    print(f"{'':10} ranks", *(f"{column:>16}" for column in COLUMNS))
    for (mpi, ranks), samples in zip(jobs, zip(*rounds)):
        medians = (statistics.median(column) for column in zip(*samples))
        print(f"{mpi.name:10} {ranks:5}", *(f"{median:16.2f}" for median in medians))


if __name__ == "__main__":
    main()
