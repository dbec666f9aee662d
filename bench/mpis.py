#!/usr/bin/env python3
"""Finds the MPIs to compare, and builds and runs a program with each.

Beside this build there are Debian's MPICH and Open MPI, if installed, or else those that
MPIS="NAME=PREFIX ..." lists. Run this file to see which are found.
"""
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Whatever interface a library would pick, its network has only loopback.
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
PEER_SETTINGS = {
    "MPICH_CC": "cc", "OMPI_CC": "cc", "HYDRA_BINDING": "core", "HYDRA_IFACE": "lo",
    "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
TIMED_OUT = 124

Outcome = subprocess.CompletedProcess[str]


class BuildError(Exception):
    pass


@dataclass(frozen=True)
class Mpi:
    name: str
    mpicc: Path
    mpiexec: Path

    @staticmethod
    def under(name: str, prefix: Path) -> "Mpi":
        return Mpi(name, prefix / "bin/mpicc", prefix / "bin/mpiexec")

    def build(self, sources: list[Path], folder: Path) -> Path:
        program = folder / f"program-{self.name}"
        rpath = f"-Wl,-rpath,{self.mpicc.parent.parent}/lib"
        command = [self.mpicc, "-O2", *sources, "-o", program, rpath, "-pthread", "-lm"]
        try:
            subprocess.run([*map(str, command)], env=os.environ | PEER_SETTINGS, capture_output=True,
                           text=True, check=True)
        except OSError as error:
            raise BuildError(f"cannot run {self.mpicc}: {error.strerror}") from error
        except subprocess.CalledProcessError as error:
            raise BuildError(f"{self.mpicc} failed: {first_complaint(error.stderr)}") from error
        return program

    def launch(self, ranks: int, command: list[str], seconds: int, prefix: list[str]) -> Outcome:
        """Runs a job to its end or its time limit. `prefix` is a command that runs the launcher."""
        launcher = [*ISOLATED, *prefix, "timeout", "-k", "2", str(seconds), str(self.mpiexec)]
        return subprocess.run([*launcher, "-n", str(ranks), *command], env=os.environ | PEER_SETTINGS,
                              stdin=subprocess.DEVNULL, capture_output=True, errors="replace",
                              text=True, check=False)

    def run(self, ranks: int, command: list[str], seconds: int, prefix: list[str]) -> str | None:
        """The job's output, or None if it failed."""
        job = self.launch(ranks, command, seconds, prefix)
        sys.stderr.write(job.stderr)
        return job.stdout if job.returncode == 0 else None


def first_complaint(errors: str) -> str:
    lines = [line.strip() for line in errors.splitlines() if any(map(str.isalpha, line))]
    return next((line for line in lines if "error" in line.lower()), lines[0] if lines else "no message")


def has_stalled(job: Outcome) -> bool:
    # If the launcher ignores the first signal, the second kills `timeout` too.
    return job.returncode in (TIMED_OUT, -signal.SIGKILL)


def describe_failure(job: Outcome, seconds: int) -> str:
    if has_stalled(job):
        return f"no end after {seconds} s"
    return f"status {job.returncode}: {first_complaint(job.stderr)}"


def farside() -> Mpi:
    return Mpi.under("farside", ROOT / os.environ.get("BUILD", "build"))


def peers() -> list[Mpi]:
    if "MPIS" in os.environ:
        pairs = (entry.partition("=") for entry in os.environ["MPIS"].split())
        return [Mpi.under(name, Path(prefix).expanduser()) for name, _, prefix in pairs]
    tools = ((name, shutil.which(f"mpicc.{name}"), shutil.which(f"mpiexec.{name}"))
             for name in ("mpich", "openmpi"))
    return [Mpi(name, Path(mpicc), Path(mpiexec)) for name, mpicc, mpiexec in tools
            if mpicc and mpiexec]


if __name__ == "__main__":
    for mpi in [farside(), *peers()]:
        print(mpi.name, mpi.mpicc, mpi.mpiexec)
