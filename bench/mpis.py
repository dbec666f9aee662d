#!/usr/bin/env python3
"""Finds the MPIs to compare, and builds and runs a program with each.

Beside this build there are Debian's MPICH and Open MPI, if installed, or else those that
MPIS="NAME=PREFIX ..." lists. Run this file to see which are found.
"""
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Whatever interface a library would pick, its network has only loopback.
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
PEER_SETTINGS = {
    "MPICH_CC": "cc", "OMPI_CC": "cc", "HYDRA_BINDING": "core", "HYDRA_IFACE": "lo",
    "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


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
        subprocess.run([self.mpicc, "-O2", *sources, "-o", program, rpath, "-pthread", "-lm"],
                       env=os.environ | PEER_SETTINGS, check=True)
        return program

    def run(self, ranks: int, command: list[str], seconds: int, prefix: list[str]) -> str | None:
        """The job's output, or None if it failed. `prefix` is a command that runs the launcher."""
        launch = [*ISOLATED, *prefix, "timeout", "-k", "2", str(seconds), str(self.mpiexec)]
        job = subprocess.run([*launch, "-n", str(ranks), *command], env=os.environ | PEER_SETTINGS,
                             stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
        return job.stdout if job.returncode == 0 else None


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
