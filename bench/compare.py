#!/usr/bin/env python3
"""Runs farside-bench with Farside and with each other MPI (see mpis.py), in turn.

Prints the times side by side, and writes them and their plots into a folder.
"""
import argparse
import csv
import shutil
import statistics
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import mpis
import plots
from console import note, positive, show_progress

JOB_SECONDS = 15
MOST_STALLS = 3  # after which an MPI is given up
CURVE = "8:2M:8"
WINDOWS = ["allocate", "create"]


@dataclass(frozen=True)
class Study:
    """One job for each MPI and window."""
    test: str
    operations: str
    sizes: str = "8"
    sync: str = "flush"
    plots_bandwidth: bool = False

    def arguments(self, window: str, milliseconds: float) -> list[str]:
        return ["--tests", self.test, "--operations", self.operations, "--sizes", self.sizes,
                "--sync", self.sync, "--windows", window, "--time", str(milliseconds),
                "--format", "csv"]


STUDIES = [
    Study("latency", "put,get,accumulate", CURVE),
    Study("latency", "fetch-and-op,compare-and-swap"),
    Study("latency", "put", sync="lock,lock-all,pscw,fence"),
    Study("bandwidth", "put,get,accumulate", CURVE, plots_bandwidth=True),
    Study("bidirectional", "put", CURVE, plots_bandwidth=True),
    Study("rate", "put,get,accumulate"),
    Study("busy", "put,get,fetch-and-op"),
    Study("strided", "put", "512:2M:8", plots_bandwidth=True),
    Study("threads", "put"),
    Study("contention", "fetch-and-op", sync="flush,lock"),
    Study("gups", "accumulate"),
    Study("halo", "put", "8:256K:8", sync="fence"),
    Study("creation", "all", "4K:2M:8"),
]


class Job(NamedTuple):
    study: Study
    window: str
    mpi: mpis.Mpi

    def __str__(self) -> str:
        return f"{self.mpi.name}, {self.study.test} on {self.window}"


class Trial(NamedTuple):
    test: str
    operation: str
    sync: str
    window: str
    bytes: int

    def title(self) -> str:
        return " ".join(filter(None, (self.test, self.operation, self.sync)))


FIGURES = ["median_us", "p99_us", "mb_per_s", "mops_per_s"]
Row = dict[str, str]


class Results:
    """The rows of every round. A figure is their median."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.rows: dict[Trial, dict[str, list[Row]]] = defaultdict(dict)
        self.study_of: dict[Trial, Study] = {}

    def add(self, study: Study, name: str, output: str) -> None:
        # A library may print warnings among the rows.
        lines = [line for line in output.splitlines() if line.startswith(("test,", f"{study.test},"))]
        for row in csv.DictReader(lines):
            trial = Trial(row["test"], row["operation"], row["sync"], row["window"], int(row["bytes"]))
            self.rows[trial].setdefault(name, []).append(row)
            self.study_of[trial] = study

    def figures(self, trial: Trial, column: str) -> dict[str, float]:
        return {name: statistics.median(float(row[column]) for row in rows)
                for name, rows in self.rows[trial].items() if rows[0][column]}


class Comparison:
    """Runs the jobs in rounds. The MPIs take turns, so that all meet the same noise."""

    def __init__(self, programs: dict[mpis.Mpi, Path], options: argparse.Namespace) -> None:
        self.programs, self.options = programs, options
        windows = [window for window in WINDOWS if window in mpis.ROUTES[options.route].windows]
        self.results = Results([mpi.name for mpi in programs])
        self.jobs = [Job(study, window, mpi) for study in STUDIES if study.test in options.tests
                     for window in windows for mpi in programs]
        self.failed: set[Job] = set()
        self.stalls: Counter[mpis.Mpi] = Counter()

    def run_job(self, job: Job) -> None:
        unbound = ["--bind-to", "none"] if job.study.test == "threads" else []
        program = [str(self.programs[job.mpi]), *job.study.arguments(job.window, self.options.time)]
        limit = JOB_SECONDS + self.options.time // 10
        outcome = job.mpi.launch(self.options.ranks, [*unbound, *program], limit, [])
        self.results.add(job.study, job.mpi.name, outcome.stdout)
        if outcome.returncode != 0:
            note(f"{job}: {mpis.describe_failure(outcome, limit)}")
            self.failed.add(job)
            self.stalls[job.mpi] += mpis.has_stalled(outcome)
            if self.stalls[job.mpi] == MOST_STALLS:
                note(f"giving up on {job.mpi.name}")

    def run(self) -> None:
        rounds, start = self.options.rounds, time.monotonic()
        for done in range(rounds):
            if done and (time.monotonic() - start) * (done + 1) / done > self.options.seconds:
                note(f"stopping after {done} of {rounds} rounds, to keep to --seconds")
                break
            for number, job in enumerate(self.jobs, 1):
                if job not in self.failed and self.stalls[job.mpi] < MOST_STALLS:
                    show_progress(f"round {done + 1}/{rounds}, job {number}/{len(self.jobs)}: {job}")
                    self.run_job(job)
        show_progress("")


def print_table(results: Results) -> None:
    """Of a curve, only the ends."""
    ours, *peers = results.names
    print(f"{'median us for each operation':50}", *(f"{name:>11}" for name in [*results.names, "ratio"]))
    for trial in results.rows:
        sizes = [other.bytes for other in results.rows if other._replace(bytes=trial.bytes) == trial]
        if min(sizes) < trial.bytes < max(sizes):
            continue
        times = results.figures(trial, "median_us")
        rivals = [times[name] for name in peers if name in times]
        cells = [f"{times[name]:g}" if name in times else "-" for name in results.names]
        ratio = f"{min(rivals) / times[ours]:.2f}" if rivals and ours in times else "-"
        print(f"{trial.title():32} {trial.window:8} {trial.bytes:8}", *(f"{c:>11}" for c in [*cells, ratio]))


def write_csv(results: Results, path: Path) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["mpi", *Trial._fields, "component", "rounds", *FIGURES])
        for trial, by_name in results.rows.items():
            for name, rows in by_name.items():
                figures = (results.figures(trial, column).get(name, "") for column in FIGURES)
                writer.writerow([name, *trial, rows[0]["component"], len(rows), *figures])


def draw(results: Results, folder: Path) -> None:
    """A plot for each curve, and one of everything that was run at a single size."""
    curves: dict[tuple[str, str], plots.Panels[int]] = defaultdict(lambda: defaultdict(dict))
    points: plots.Panels[str] = defaultdict(dict)
    for trial, study in results.study_of.items():
        panel = f"MPI_Win_{trial.window}"
        column, unit = ("mb_per_s", "MB/s") if study.plots_bandwidth else ("median_us", "µs")
        if ":" in study.sizes:
            curves[trial.title(), unit][panel][trial.bytes] = results.figures(trial, column)
        else:
            points[panel][trial.title()] = results.figures(trial, column)
    for (title, unit), panels in curves.items():
        name = "-".join(title.split()[:2])
        plots.draw_curves(folder / f"{name}.svg", title, unit, results.names, panels)
    if points:
        plots.draw_points(folder / "one-word.svg", "µs for each operation on 8 bytes",
                          results.names, points)


def parse_options() -> argparse.Namespace:
    tests = list(dict.fromkeys(study.test for study in STUDIES))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="*", type=str.lower, help=f"default all: {' '.join(tests)}")
    parser.add_argument("--route", type=str.lower, choices=mpis.ROUTES, default="node")
    parser.add_argument("--ranks", type=positive, default=2)
    parser.add_argument("--rounds", type=positive, default=3, help="default %(default)s")
    parser.add_argument("--time", type=positive, default=20, help="ms for each row, default %(default)s")
    parser.add_argument("--seconds", type=positive, default=160,
                        help="start no round that would end after this time, default %(default)s")
    parser.add_argument("--output", type=Path, help="default build/bench/ROUTE")
    options = parser.parse_args()
    for unknown in set(options.tests) - set(tests):
        parser.error(f'there is no test "{unknown}"; the choices are {", ".join(tests)}')
    if options.ranks < 2:
        parser.error("--ranks must be 2 or more")
    options.tests = options.tests or tests
    options.output = options.output or mpis.BUILD / "bench" / options.route
    return options


def main() -> int:
    options = parse_options()
    options.output.mkdir(parents=True, exist_ok=True)
    comparison = Comparison(mpis.contenders("rma", options.route), options)
    comparison.run()
    results = comparison.results
    print_table(results)
    write_csv(results, options.output / "results.csv")
    if shutil.which("gnuplot"):
        draw(results, options.output)
    else:
        note("skipping the plots: gnuplot is not installed")
    print(f"The results are in {options.output}")
    return any(job.mpi.is_ours for job in comparison.failed)


if __name__ == "__main__":
    sys.exit(main())
