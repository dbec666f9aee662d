#!/usr/bin/env python3
"""Reads what nm says of the Fortran entry points, and prints MPICH's other names for them.

The output is a linker script."""
import re
import sys
from collections.abc import Iterator


def f08_aliases(profiling: str, prefix: str, name: str, suffix: str) -> Iterator[str]:
    """MPICH's profiling names have an r, and MPICH 4 names its large-count forms in another way."""
    prefixes = [prefix, "mpi"] if name.startswith("delete_error") else [prefix]
    endings = [f"{name}{suffix}_"] + [f"{name[:-2]}{suffix}_large_"] * name.endswith("_c")
    for each in prefixes:
        yield from (f"{profiling}{each}{'r' * bool(profiling)}_{ending}" for ending in endings)


def aliases(symbol: str) -> Iterator[str]:
    if found := re.fullmatch(r"(p?)(mpix?)_(\w+)(_f08(?:ts)?)_", symbol):
        yield from f08_aliases(*found.groups())
    elif re.fullmatch(r"p?mpix?_\w+_", symbol):  # as other compilers, or other options, spell it
        yield from (symbol[:-1], f"{symbol}_", symbol[:-1].upper())
        if re.fullmatch(r"mpi_\w+_fn(_null(_c)?)?_", symbol):
            yield f"__mpi_f08_callbacks_MOD_{symbol[:-1]}"


if __name__ == "__main__":
    for function in re.findall(r"^(\w+) T ", sys.stdin.read(), re.MULTILINE):
        for alias in aliases(function):
            if alias != function:
                print(f"{alias} = {function};")
