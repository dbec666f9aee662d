#!/usr/bin/env python3
"""Counts the packets of each operation in a soft-RoCE guest, beside the other MPIs (see mpis.py)."""
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import mpis

COUNTER = "/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts"
# Every MPI is given all, and ignores the others'.
SETTINGS = mpis.PEER_SETTINGS | {
    "FARSIDE_NODES": "2", "MPIR_CVAR_NOLOCAL": "1", "OMPI_MCA_osc": "ucx", "OMPI_MCA_pml": "ucx",
    "UCX_TLS": "rc_verbs,ud_verbs,self", "UCX_NET_DEVICES": "rxe0:1",
}


def job(mpi: mpis.Mpi, folder: Path) -> str:
    program = mpi.build([mpis.ROOT / "bench/packets/main.c"], folder)
    command = ["timeout", "-k", "2", "120", str(mpi.mpiexec), "-n", "2", str(program), COUNTER]
    return f"echo; echo {shlex.quote(mpi.name)}; {shlex.join(command)}"


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        jobs = [job(mpi, Path(scratch)) for mpi in [mpis.farside(), *mpis.peers()]]
        settings = [f"{name}={value}" for name, value in SETTINGS.items()]
        guest = [str(mpis.ROOT / "scripts/softroce-run"), "env", *settings]
        return subprocess.run([*guest, "sh", "-ec", "; ".join(jobs)], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
