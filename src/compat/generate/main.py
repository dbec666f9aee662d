#!/usr/bin/env python3
"""Writes one generated file of src/compat: main.py OUTPUT. Its name says which."""
import sys
from collections.abc import Callable
from pathlib import Path

import c_calls
import f08_interface
import fortran_calls
import fortran_interface
import mpich_modules
from table import TableError, read_functions, read_rows

NOTICE = "Farside generates this file from its headers and its table of functions."
COMPAT = Path(__file__).parent.parent
HEADERS = [COMPAT.parent.parent / "include" / name for name in ("mpi.h", "mpi-ext.h")]


def generate(output: Path) -> None:
    rows = read_rows(COMPAT / "functions.txt")
    functions = [function for header in HEADERS for function in read_functions(header, rows)]
    of_mpich = list(read_functions(COMPAT / "mpich/extensions.def", rows))
    if unknown := rows.keys() - {function.name for function in functions + of_mpich}:
        raise TableError(f"no header declares {', '.join(sorted(unknown))}")
    text = "".join(header.read_text() for header in HEADERS)
    writers: dict[str, tuple[str, Callable[[], str]]] = {
        "calls.h": ("//", lambda: c_calls.header(functions, of_mpich)),
        "calls.c": ("//", lambda: c_calls.source(functions)),
        "fortran_calls.c": ("//", lambda: fortran_calls.source(functions)),
        "mpich_calls.c": ("//", lambda: c_calls.refusals(of_mpich)),
        "mpich_fortran_calls.c": ("//", lambda: fortran_calls.source(of_mpich)),
        "mpich_modules.c": ("//", lambda: mpich_modules.source((COMPAT / "mpich/constants.def").read_text())),
        "mpif.h": ("!", lambda: fortran_interface.include_file(text, functions)),
        "modules.f90": ("!", lambda: f08_interface.types_module() + fortran_interface.module(text, functions)
                        + f08_interface.module(text, functions)),
    }
    comment, write = writers[output.name]
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(f"{comment} {NOTICE}\n{write()}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        generate(Path(sys.argv[1]))
    except TableError as error:
        sys.exit(f"{sys.argv[0]}: {error}")
