"""What a Fortran compiler reads: mpif.h, and the source of the module mpi."""
import re
import textwrap
from collections.abc import Iterator

from table import HANDLES, Function, Parameter

# Literal kinds, because an interface body does not see the module's constants.
TYPES = {"MPI_Aint": "integer(8)", "MPI_Count": "integer(8)", "MPI_Offset": "integer(8)",
         "double": "double precision", "char": "character(*)", "address": "integer(8)",
         "integer": "integer", "logical": "logical"}

# The common blocks are those of fortran/sentinels.h.
DECLARATIONS = """\
integer, parameter :: MPI_INTEGER_KIND = 4, MPI_ADDRESS_KIND = 8
integer, parameter :: MPI_COUNT_KIND = 8, MPI_OFFSET_KIND = 8
logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .false.
logical, parameter :: MPI_ASYNC_PROTECTS_NONBLOCKING = .false.
integer MPI_BOTTOM, MPI_IN_PLACE, MPI_BUFFER_AUTOMATIC
integer MPI_STATUS_IGNORE(MPI_STATUS_SIZE)
integer MPI_STATUSES_IGNORE(MPI_STATUS_SIZE, 1)
integer MPI_ERRCODES_IGNORE(1)
integer MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
character MPI_ARGV_NULL(1), MPI_ARGVS_NULL(1, 1)
common /mpipriv1/ MPI_BOTTOM, MPI_IN_PLACE, MPI_STATUS_IGNORE
common /mpipriv2/ MPI_STATUSES_IGNORE, MPI_ERRCODES_IGNORE
common /mpiprivc/ MPI_ARGVS_NULL, MPI_ARGV_NULL
common /mpifcmb5/ MPI_UNWEIGHTED
common /mpifcmb9/ MPI_WEIGHTS_EMPTY
common /mpifcmba/ MPI_BUFFER_AUTOMATIC
external MPI_CONVERSION_FN_NULL
"""

FORTRAN_ONLY = """\
subroutine MPI_Sizeof(x, size, ierror) bind(C, name="mpi_sizeof_descriptor")
use, intrinsic :: iso_c_binding, only: c_int
type(*), dimension(..), intent(in) :: x
integer(c_int) :: size, ierror
end subroutine
subroutine MPI_F_sync_reg(buf)
!GCC$ ATTRIBUTES NO_ARG_CHECK :: buf
type(*), dimension(*) :: buf
end subroutine
"""


def constants(c_header: str) -> Iterator[str]:
    number = rf"\(?(?:\(MPI_({HANDLES}|Offset)\))?(-?\d+)\)?"
    for name, cast, digits in re.findall(rf"^#define (MPI_\w+) {number}$", c_header, re.MULTILINE):
        value = int(digits)
        if name.startswith("MPI_T_"):
            continue
        if name.startswith("MPI_MAX_"):  # a string has no terminator
            value -= 1
        elif name.startswith("MPI_F_"):  # the layout of a status, whose indices count from 1
            name, value = name.replace("_F_", "_"), value + (name != "MPI_F_STATUS_SIZE")
        yield f"{TYPES.get(f'MPI_{cast}', 'integer')}, parameter :: {name} = {value}"


def declarations(c_header: str) -> list[str]:
    callbacks = [f"external MPI_{owner}{name}_FN" for owner in ("", "COMM_", "TYPE_", "WIN_")
                 for name in ("DUP", "NULL_COPY", "NULL_DELETE")]
    return [*constants(c_header), *DECLARATIONS.splitlines(), *callbacks]


def include_file(c_header: str, functions: list[Function]) -> str:
    """Valid in fixed and in free form: statements fill columns 7 to 72, and none is continued."""
    results = [f"{TYPES[f.result]}, external :: MPI_{f.name}, PMPI_{f.name}"
               for f in functions if f.result != "int"]
    return "".join(f"      {line}\n" for line in [*declarations(c_header), *results])


def shape(p: Parameter) -> str:
    if p.base == "MPI_Status":
        return "(MPI_STATUS_SIZE, *)" if p.length else "(MPI_STATUS_SIZE)"
    if p.type.endswith("[3]"):
        return "(3, *)"
    return "(*)" if (p.type.endswith("[]") and p.base != "char") or "weights" in p.roles else ""


def dummy_argument(p: Parameter) -> str:
    if p.is_callback:
        return f"external :: {p.name}"
    fortran_type = next((TYPES[key] for key in (*p.roles, p.base) if key in TYPES), "integer")
    if "unread" in p.roles or (p.base == "void" and not p.roles & TYPES.keys()):
        return f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {p.name}\ntype(*), dimension(*) :: {p.name}"
    intent = ", intent(in)" if p.is_const or not p.is_pointer else ""
    return f"{fortran_type}{intent} :: {p.name}{shape(p)}"


def interface(prefix: str, function: Function) -> str:
    parameters = function.fortran_parameters
    has_ierror = function.result == "int" and function.name != "Pcontrol"
    names = ", ".join([p.name for p in parameters] + ["ierror"] * has_ierror)
    kind = "subroutine" if function.result == "int" else f"{TYPES[function.result]} function"
    head = " &\n".join(textwrap.wrap(f"{kind} {prefix}{function.name}({names})", 100))
    return "\n".join([head, "import :: MPI_STATUS_SIZE", *map(dummy_argument, parameters),
                      *["integer :: ierror"] * has_ierror, f"end {kind.split()[-1]}"])


def module(c_header: str, functions: list[Function]) -> str:
    """It has no procedures of its own, so there is no object code to link."""
    interfaces = [interface(prefix, f) for f in functions if f.is_in_fortran
                  for prefix in ("MPI_", "PMPI_")]
    return "\n".join(["module mpi", "implicit none", *declarations(c_header), "interface",
                      *interfaces, FORTRAN_ONLY, "end interface", "end module", ""])
