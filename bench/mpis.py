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
import tempfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from console import note, show_progress

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("BUILD", "build")
# Whatever interface a library would pick, its network has only loopback.
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
PEER_SETTINGS = {
    "MPICH_CC": "cc", "OMPI_CC": "cc", "HYDRA_BINDING": "core", "HYDRA_IFACE": "lo",
    "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
TIMED_OUT = 124

Outcome = subprocess.CompletedProcess[str]


class Route(NamedTuple):
    windows: list[str]  # the flavors with which every MPI takes this route
    settings: list[str]  # every MPI is given all, and ignores the others'
    # A peer whose name starts with FAMILY also runs as NAME-SUFFIX, with these further settings.
    tunings: dict[tuple[str, str], list[str]]


ROUTES = {
    "node": Route(
        ["allocate", "create", "alloc-mem", "dynamic", "shared"],
        # Open MPI would spend a second of each job in finding that it cannot use this component.
        ["OMPI_MCA_btl=^ofi"],
        {("openmpi", "ucx"): ["OMPI_MCA_osc=ucx", "OMPI_MCA_opal_common_ucx_tls=any",
                              "OMPI_MCA_opal_common_ucx_devices=any"]}),
    # Only the program's own memory: Open MPI still shares what it allocates, and would not use TCP.
    "tcp": Route(
        ["create", "dynamic"],
        ["FARSIDE_NODES=2", "FARSIDE_MTL=tcp", "FARSIDE_OSC=pt2pt",
         "MPIR_CVAR_NOLOCAL=1", "UCX_TLS=tcp,self",
         "OMPI_MCA_pml=ob1", "OMPI_MCA_osc=rdma", "OMPI_MCA_btl=tcp,self", "OMPI_MCA_btl_tcp_if_include=lo"],
        {("mpich", "ofi"): ["MPIR_CVAR_CH4_NETMOD=ofi", "FI_PROVIDER=tcp"]}),
}


class BuildError(Exception):
    pass


@dataclass(frozen=True)
class Mpi:
    name: str
    mpicc: Path
    mpiexec: Path
    settings: tuple[str, ...] = ()

    @property
    def is_ours(self) -> bool:
        return self.name == "farside"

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

    def build_if_stale(self, benchmark: str) -> Path:
        """The program in bench/BENCHMARK. It is kept until a source or the compiler wrapper changes."""
        files = [file for folder in ("common", benchmark) for file in (ROOT / "bench" / folder).iterdir()]
        program = BUILD / "bench/programs" / f"{benchmark}-{zlib.crc32(bytes(self.mpicc.absolute())):08x}"
        if not is_newer(program, [*files, self.mpicc]):
            show_progress(f"building with {self.name}")
            program.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=program.parent) as scratch:
                sources = sorted(file for file in files if file.suffix == ".c")
                self.build(sources, Path(scratch)).replace(program)
        return program

    def variants(self, route: Route) -> list["Mpi"]:
        """This MPI on a route: as it comes, and then with each tuning of its family."""
        tuned = [replace(self, name=f"{self.name}-{suffix}", settings=(*route.settings, *settings))
                 for (family, suffix), settings in route.tunings.items() if self.name.startswith(family)]
        return [replace(self, settings=tuple(route.settings)), *tuned]

    def launch(self, ranks: int, command: list[str], seconds: int, prefix: list[str]) -> Outcome:
        """Runs a job to its end or its time limit. `prefix` is a command that runs the launcher."""
        limit = ["timeout", "-k", "2", str(seconds)]
        launcher = [*ISOLATED, "env", *self.settings, *prefix, *limit, str(self.mpiexec)]
        return subprocess.run([*launcher, "-n", str(ranks), *command], env=os.environ | PEER_SETTINGS,
                              stdin=subprocess.DEVNULL, capture_output=True, errors="replace",
                              text=True, check=False)

    def run(self, ranks: int, command: list[str], seconds: int, prefix: list[str]) -> str | None:
        """The job's output, or None if it failed."""
        job = self.launch(ranks, command, seconds, prefix)
        sys.stderr.write(job.stderr)
        return job.stdout if job.returncode == 0 else None


def is_newer(product: Path, inputs: list[Path]) -> bool:
    try:
        return product.stat().st_mtime > max(file.stat().st_mtime for file in inputs)
    except FileNotFoundError:
        return False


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
    return Mpi.under("farside", BUILD)


def peers() -> list[Mpi]:
    if "MPIS" in os.environ:
        pairs = (entry.partition("=") for entry in os.environ["MPIS"].split())
        return [Mpi.under(name, Path(prefix).expanduser()) for name, _, prefix in pairs]
    tools = ((name, shutil.which(f"mpicc.{name}"), shutil.which(f"mpiexec.{name}"))
             for name in ("mpich", "openmpi"))
    return [Mpi(name, Path(mpicc), Path(mpiexec)) for name, mpicc, mpiexec in tools
            if mpicc and mpiexec]


def contenders(benchmark: str, route: str) -> dict[Mpi, Path]:
    """Farside and then each variant of each peer, with its build of the benchmark."""
    programs: dict[Mpi, Path] = {}
    for mpi in [farside(), *peers()]:
        try:
            programs |= dict.fromkeys(mpi.variants(ROUTES[route]), mpi.build_if_stale(benchmark))
        except BuildError as error:
            if mpi.is_ours:
                sys.exit(str(error))
            note(f"skipping {mpi.name}: {error}")
    return programs


if __name__ == "__main__":
    for mpi in [farside(), *peers()]:
        print(mpi.name, mpi.mpicc, mpi.mpiexec)
