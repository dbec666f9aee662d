#!/usr/bin/env python3
"""Writes one generated file of src/compat: main.py MPI_H TABLE OUTPUT. Its name says which."""
import sys
from collections.abc import Callable
from pathlib import Path

import c_calls
import fortran_calls
import fortran_interface
from table import TableError, read_functions

NOTICE = "Farside generates this file from its mpi.h and its table of functions."


def generate(c_header: Path, table: Path, output: Path) -> None:
    functions, text = list(read_functions(c_header, table)), c_header.read_text()
    writers: dict[str, tuple[str, Callable[[], str]]] = {
        "calls.h": ("//", lambda: c_calls.header(functions)),
        "calls.c": ("//", lambda: c_calls.source(functions)),
        "fortran_calls.c": ("//", lambda: fortran_calls.source(functions)),
        "mpif.h": ("!", lambda: fortran_interface.include_file(text, functions)),
        "mpi.f90": ("!", lambda: fortran_interface.module(text, functions)),
    }
    comment, write = writers[output.name]
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(f"{comment} {NOTICE}\n{write()}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    try:
        generate(*map(Path, sys.argv[1:]))
    except TableError as error:
        sys.exit(f"{sys.argv[0]}: {error}")
