#!/usr/bin/env python3
"""Looks for patterns of one-sided communication at which another MPI (see mpis.py) beats Farside.

Draws patterns from a seed, and has farside-bench-pattern check and time each with every MPI. A ratio
is the fastest peer's time over Farside's. Patterns below the threshold are run again; the exit status
is 1 if one stays there, or if Farside fails at one.
"""
import argparse
import os
import re
import shlex
import signal
import statistics
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import mpis
import patterns
from console import note, positive, show_progress

# Long jobs save on start-up, but short ones keep the MPIs' turns close in time.
PATTERNS_PER_JOB = 25
START_SECONDS = 15
RERUN_ROUNDS = 5
HOPELESS_FACTOR = 10  # a peer that takes so many times as long as the fastest is not rerun
EXIT_USAGE = 2
# What farside-bench-pattern prints. A library may add lines of its own.
HEADING = "us/epoch  pattern"
ROW = re.compile(r"(wrong|[0-9]+\.[0-9]+)  (.*=.*)")
OVERRUN = "over the time limit"


@dataclass
class Result:
    """What became of one pattern. An MPI that fails at it keeps the times of its good rounds."""
    pattern: str
    times: dict[mpis.Mpi, list[float]] = field(default_factory=lambda: defaultdict(list))
    failures: dict[mpis.Mpi, str] = field(default_factory=dict)
    skipped: set[mpis.Mpi] = field(default_factory=set)

    def medians(self) -> dict[mpis.Mpi, float]:
        return {mpi: statistics.median(times) for mpi, times in self.times.items()}

    def we_failed(self) -> bool:
        return any(mpi.is_ours for mpi in self.failures)

    def ratio(self) -> float | None:
        """0 if Farside failed, and None if no peer gave a time to compare with."""
        if self.we_failed():
            return 0
        ours = [time for mpi, time in self.medians().items() if mpi.is_ours]
        theirs = [time for mpi, time in self.medians().items() if not mpi.is_ours]
        return min(theirs) / ours[0] if theirs else None

    def hopeless_peers(self) -> set[mpis.Mpi]:
        medians = self.medians()
        bound = HOPELESS_FACTOR * min(medians.values())
        return {mpi for mpi, time in medians.items() if time > bound and not mpi.is_ours}

    def is_below(self, threshold: float) -> bool:
        ratio = self.ratio()
        return self.we_failed() or (ratio is not None and ratio < threshold)


class Runner:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.programs = mpis.contenders("pattern", options.route)

    def run_job(self, mpi: mpis.Mpi, results: list[Result]) -> list[Result]:
        """Records how far one job gets, and returns the patterns that it did not reach."""
        options = self.options
        command = [str(self.programs[mpi]), "--time", str(options.time), "--limit", str(options.limit),
                   "--", *(result.pattern for result in results)]
        seconds = START_SECONDS + options.limit * len(results)
        job = mpi.launch(options.ranks, command, seconds, [])
        if HEADING not in job.stdout:
            self.give_up(mpi, job, seconds)
            return []

        cells = {pattern: cell for cell, pattern in ROW.findall(job.stdout)}
        for number, result in enumerate(results):
            cell = cells.get(result.pattern)
            if cell == "wrong":
                result.failures[mpi] = "wrong bytes"
            elif cell:
                result.times[mpi].append(float(cell))
            elif OVERRUN in job.stderr:
                result.failures[mpi] = f"no end after {options.limit} s"
                return results[number + 1:]
            elif number > 0 and not mpi.is_ours:
                return results[number:]  # an earlier pattern may have done the harm, so it tries afresh
            else:
                result.failures[mpi] = mpis.describe_failure(job, seconds)
                return results[number + 1:]
        if mpi.is_ours and job.returncode != 0 and "wrong" not in cells.values():
            results[-1].failures[mpi] = f"at the job's end, {mpis.describe_failure(job, seconds)}"
        return []

    def give_up(self, mpi: mpis.Mpi, job: mpis.Outcome, seconds: int) -> None:
        """The job ended before its first pattern."""
        if mpi.is_ours:
            note(job.stderr.strip() or f"{mpi.name}: {mpis.describe_failure(job, seconds)}")
            sys.exit(EXIT_USAGE if job.returncode == EXIT_USAGE else 1)
        note(f"giving up on {mpi.name}, which does not start: {mpis.describe_failure(job, seconds)}")
        del self.programs[mpi]

    def run(self, results: list[Result], rounds: int, title: str) -> None:
        """The MPIs take turns, so that all meet the same noise."""
        for first in range(0, len(results), PATTERNS_PER_JOB):
            chunk = results[first:first + PATTERNS_PER_JOB]
            for number in range(1, rounds + 1):
                for mpi in list(self.programs):
                    show_progress(f"{title} {first + 1}/{len(results)}, round {number}/{rounds}: {mpi.name}")
                    left = [result for result in chunk if mpi not in {*result.failures, *result.skipped}]
                    while left:
                        left = self.run_job(mpi, left)
        show_progress("")

    def rerun(self, results: list[Result], rounds: int) -> dict[str, Result]:
        """Fresh results, by pattern. No MPI is asked again for what it has failed at."""
        reruns = [Result(result.pattern, failures=dict(result.failures), skipped=result.hopeless_peers())
                  for result in results]
        self.run(reruns, rounds, "rerun")
        # Peers without a new time keep the old: one that fails only now has still set the bar.
        for rerun, result in zip(reruns, results):
            rerun.times = result.times | rerun.times
        return {rerun.pattern: rerun for rerun in reruns}


def rerun_command(pattern: str, options: argparse.Namespace) -> str:
    settings = [f"{name}={shlex.quote(os.environ[name])}" for name in ("BUILD", "MPIS") if name in os.environ]
    usual = make_parser().parse_args([])
    changed = [f"--{name} {getattr(options, name)}" for name in ("route", "ranks", "time", "limit")
               if getattr(options, name) != getattr(usual, name)]
    return " ".join([*settings, shlex.quote(sys.argv[0]), *changed, shlex.quote(pattern)])


def print_worst(results: list[Result], options: argparse.Namespace) -> None:
    """Every pattern below the threshold, and others up to --show."""
    def badness(result: Result) -> float:
        ratio = result.ratio()
        return float("inf") if ratio is None else ratio

    count = max(options.show, sum(result.is_below(options.threshold) for result in results))
    print("ratio  us for an epoch, and the command that reruns it")
    for result in sorted(results, key=badness)[:count]:
        ratio = result.ratio()
        cells = [f"{mpi.name} {time:.3f}" for mpi, time in result.medians().items()]
        cells += [f"{mpi.name} failed ({why if mpi.is_ours else why.partition(':')[0]})"
                  for mpi, why in result.failures.items()]
        print(f"{'-' if ratio is None else f'{ratio:.2f}':>5}  {', '.join(cells)}")
        print(f"       {rerun_command(result.pattern, options)}")


def print_statistics(title: str, results: list[Result]) -> None:
    ratios = [ratio for result in results if (ratio := result.ratio())]
    if ratios:
        print(f"{title}: geometric mean {statistics.geometric_mean(ratios):.2f},",
              f"median {statistics.median(ratios):.2f}, best {max(ratios):.2f}, of {len(ratios)} ratios")


def print_summary(results: list[Result]) -> None:
    """Of the first pass: to replace only the low ratios by their reruns would flatter the mean."""
    print_statistics("all patterns", results)
    # Most MPIs wait for a computing target, and those ratios are large enough to carry the mean.
    print_statistics("target waits", [result for result in results if "computes" not in result.pattern])
    for name, failed in Counter(mpi.name for result in results for mpi in result.failures).items():
        print(f"{name} failed at {failed} of {len(results)} patterns")
    if unmatched := sum(result.ratio() is None for result in results):
        print(f"no peer finished {unmatched} of {len(results)} patterns, so they have no ratio")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", metavar="PATTERN", help="run these, and draw none")
    add("--seed", type=int, default=1, help="default %(default)s")
    add("--count", type=positive, default=200, help="patterns to draw, default %(default)s")
    add("--route", type=str.lower, choices=mpis.ROUTES, default="node")
    add("--ranks", type=positive, default=2, help="default %(default)s")
    add("--rounds", type=positive, help=f"default 1, or {RERUN_ROUNDS} for given patterns")
    add("--time", type=positive, default=4, help="ms to measure each pattern for, default %(default)s")
    add("--limit", type=positive, default=1,
        help="seconds after which an MPI has failed at a pattern, default %(default)s")
    add("--threshold", type=float, default=0.8, help="default %(default)s")
    add("--show", type=positive, default=10, help="list at least so many patterns, default %(default)s")
    add("--list", action="store_true", help="print the patterns, and run nothing")
    return parser


def main() -> int:
    options = make_parser().parse_args()
    texts = options.patterns or patterns.draw(options.seed, options.count, mpis.ROUTES[options.route].windows)
    if options.list:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # to end quietly in a pipe to head
        print(*texts, sep="\n")
        return 0

    runner = Runner(options)
    rounds = options.rounds or (RERUN_ROUNDS if options.patterns else 1)
    first_pass = [Result(text) for text in dict.fromkeys(texts)]
    runner.run(first_pass, rounds, "pattern")

    # A failure of Farside's stands, and given patterns are a rerun already.
    doubtful = [result for result in first_pass
                if result.is_below(options.threshold) and not result.we_failed() and not options.patterns]
    reruns = runner.rerun(doubtful, max(rounds, RERUN_ROUNDS))
    final = [reruns.get(result.pattern, result) for result in first_pass]

    print_worst(final, options)
    print()
    print_summary(first_pass)
    cliffs = sum(result.is_below(options.threshold) for result in final)
    print(f"{cliffs} of {len(final)} patterns stay below {options.threshold:g}; {len(reruns)} were rerun")
    return cliffs > 0


if __name__ == "__main__":
    sys.exit(main())
