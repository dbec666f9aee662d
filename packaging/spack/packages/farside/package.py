"""Farside for Spack. It builds the Git checkout that this file is in."""
import os
from pathlib import Path
from typing import Any

from spack.package import *


class Farside(MakefilePackage):
    """An MPI library built around one-sided communication, with the MPI 5.0 standard ABI."""

    git = Path(__file__).resolve().parents[4].as_uri()
    version("main", branch="main")

    provides("mpi@:5.0")

    variant("fortran", default=True, description="Build the Fortran bindings, which needs gfortran")
    variant("hwloc", default=True, description="Place ranks and memory by the host's topology")
    variant("libfabric", default=False, description="Build the transports for Slingshot, EFA and Omni-Path")
    variant("pmix", default=False, description="Start under PMIx launchers")
    variant("ucx", default=False, description="Build the UCX transports")
    variant("verbs", default=True, description="Build the RDMA transports")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.9:", type="build")
    depends_on("xxhash")
    depends_on("hwloc@2:", when="+hwloc")
    depends_on("libfabric@1.17:", when="+libfabric")
    depends_on("pmix@4:", when="+pmix")
    depends_on("ucx", when="+ucx")
    depends_on("rdma-core", when="+verbs")

    requires("platform=linux")
    requires("%gcc@10:", when="+fortran")

    # The wrappers must name the real compilers, and not those that Spack puts in front of them.
    filter_compiler_wrappers("mpicc", "mpicxx", "mpifort", relative_root="bin")

    @property
    def build_targets(self) -> list[str]:
        return [f"GFORTRAN={os.environ['FC'] if self.spec.satisfies('+fortran') else 'false'}"]

    @property
    def install_targets(self) -> list[str]:
        return ["install", f"PREFIX={self.prefix}", *self.build_targets]

    @property
    def libs(self) -> Any:
        return find_libraries("libmpi_abi", root=self.prefix.lib)

    def setup_run_environment(self, env: Any) -> None:
        for variable, wrapper in ("MPICC", "mpicc"), ("MPICXX", "mpicxx"), ("MPIF90", "mpif90"):
            env.set(variable, self.prefix.bin.join(wrapper))

    def setup_dependent_package(self, module: Any, dependent_spec: Any) -> None:
        self.spec.mpicc = self.prefix.bin.mpicc
        self.spec.mpicxx = self.prefix.bin.mpicxx
        self.spec.mpifc = self.prefix.bin.mpifort
        self.spec.mpif77 = self.prefix.bin.mpif77
