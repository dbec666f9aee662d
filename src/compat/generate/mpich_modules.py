"""The data inside MPICH's Fortran modules, to which gfortran makes a program refer."""
import re
from collections.abc import Iterator

from table import HANDLES

HANDLE_TYPES = {f"Mpi_{name.lower()}": 4 for name in HANDLES.split("|")} | {"Mpix_stream": 4}
STATUS_BYTES = 20
# For each module that holds types: the module that declares each, its name, and its size.
TYPES = {
    **{module: [(module, name, size) for name, size in (HANDLE_TYPES | {"Mpi_status": STATUS_BYTES}).items()]
       for module in ("mpi_constants", "mpi_f08_types")},
    "mpi_c_interface_types": [("mpi_c_interface_types", "C_status", STATUS_BYTES),
                              ("__iso_c_binding", "C_ptr", 8), ("__iso_c_binding", "C_funptr", 8)]}
SYNONYMS = {"MPI_C_COMPLEX": "MPI_C_FLOAT_COMPLEX", "MPI_LONG_LONG_INT": "MPI_LONG_LONG"}

PREAMBLE = """\
#include "compat/export.h"

#include <string.h>

// What gfortran knows of a type at run time, for a variable of CLASS(*).
typedef struct {
    int hash;
    size_t size;
    const void *parent, *initial_value;
    void (*copy)(const void *from, void *to);
    void (*finalize)(void), (*deallocate)(void);
} type_table;
"""


def type_hash(name: str) -> int:
    """As gfortran computes it."""
    value = 0
    for letter in name.encode():
        value = (value * 65599 + letter) % 2**32
    return value % 100_000_000


def type_table(module: str, declarer: str, name: str, size: int) -> str:
    full = f"{declarer}_{name}"
    copy, initial, table = (f"__{module}_MOD___{part}_{full}" for part in ("copy", "def_init", "vtab"))
    return (f"FS_VISIBLE void {copy}(const void *from, void *to);\n"
            f"void {copy}(const void *from, void *to) {{ memcpy(to, from, {size}); }}\n"
            f"FS_VISIBLE _Alignas(8) char {initial}[{size}];\n"
            f"FS_VISIBLE type_table {table} = {{{type_hash(full)}, {size}, NULL, {initial}, {copy}}};\n")


def handle_constants(mpich_constants: str) -> Iterator[str]:
    values = dict(re.findall(r"^HANDLE\(\w+, (\w+), (\w+)\)", mpich_constants, re.MULTILINE))
    for name, value in (values | {name: values[same] for name, same in SYNONYMS.items()}).items():
        yield f"FS_VISIBLE const int __mpi_f08_compile_constants_MOD_{name.lower()} = (int){value};"


def source(mpich_constants: str) -> str:
    return "\n".join([PREAMBLE, *handle_constants(mpich_constants), "",
                      *(type_table(module, *each) for module, types in TYPES.items() for each in types)])
