"""What a Fortran compiler reads: mpif.h, and the source of the module mpi."""
import re
import textwrap
from collections.abc import Iterator

from table import HANDLES, Function, Parameter

TYPES = {"MPI_Aint": "integer(8)", "MPI_Count": "integer(8)", "MPI_Offset": "integer(8)",
         "double": "double precision", "char": "character(*)", "address": "integer(8)",
         "integer": "integer", "logical": "logical"}

KINDS = ["integer, parameter :: MPI_INTEGER_KIND = 4, MPI_ADDRESS_KIND = 8",
         "integer, parameter :: MPI_COUNT_KIND = 8, MPI_OFFSET_KIND = 8"]

# The common blocks are those of fortran/arguments/sentinels.h.
DECLARATIONS = """\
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


def numbers(c_headers: str) -> Iterator[tuple[str, str, int]]:
    """Each constant's name, its C type without the prefix unless that is int, and its value."""
    number = rf"\(?(?:\(MPI_({HANDLES}|Offset)\))?(-?\d+)\)?"
    text = c_headers.replace("(FARSIDE_MPI_LB_or_MPI_UB)", "(MPI_Datatype)")
    for name, cast, digits in re.findall(rf"^#define (MPIX?_\w+) {number}$", text, re.MULTILINE):
        value = int(digits)
        if name.startswith("MPI_T_"):
            continue
        if name.startswith("MPI_MAX_"):  # a string has no terminator
            value -= 1
        elif name.startswith("MPI_F_"):  # the layout of a status, whose indices count from 1
            name, value = name.replace("_F_", "_"), value + (name != "MPI_F_STATUS_SIZE")
        yield name, cast, value


def integer_constant(name: str, cast: str, value: int) -> str:
    return f"{TYPES.get(f'MPI_{cast}', 'integer')}, parameter :: {name} = {value}"


def declarations(c_headers: str) -> list[str]:
    callbacks = [f"external MPI_{owner}{name}_FN" for owner in ("", "COMM_", "TYPE_", "WIN_")
                 for name in ("DUP", "NULL_COPY", "NULL_DELETE")]
    return [*(integer_constant(*each) for each in numbers(c_headers)), *KINDS,
            *DECLARATIONS.splitlines(), *callbacks]


def include_file(c_headers: str, functions: list[Function]) -> str:
    """Valid in fixed and in free form: statements fill columns 7 to 72, and none is continued."""
    results = [f"{TYPES[f.result]}, external :: MPI_{f.name}, PMPI_{f.name}"
               for f in functions if f.result != "int"]
    return "".join(f"      {line}\n" for line in [*declarations(c_headers), *results])


def shape(p: Parameter) -> str:
    if p.base == "MPI_Status":
        return "(MPI_STATUS_SIZE, *)" if p.length else "(MPI_STATUS_SIZE)"
    if p.type.endswith("[3]"):
        return "(3, *)"
    return "(*)" if (p.type.endswith("[]") and p.base != "char") or "weights" in p.roles else ""


def dummy_argument(p: Parameter) -> str:
    if p.is_callback:
        return f"external :: {p.name}"
    fortran_type = next((TYPES[key] for key in (*sorted(p.roles), p.base) if key in TYPES), "integer")
    if "unread" in p.roles or (p.base == "void" and not p.roles & TYPES.keys()):
        return f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {p.name}\ntype(*), dimension(*) :: {p.name}"
    intent = ", intent(in)" if p.is_const or not p.is_pointer else ""
    return f"{fortran_type}{intent} :: {p.name}{shape(p)}"


def procedure(function: Function, name: str, dummies: list[str], ierror: str) -> str:
    """An interface body. `ierror` declares that argument, or is empty if there is none."""
    names = [p.name for p in function.fortran_parameters] + ["ierror"] * bool(ierror)
    kind = "subroutine" if function.result == "int" else f"{TYPES[function.result]} function"
    head = " &\n".join(textwrap.wrap(f"{kind} {name}({', '.join(names)})", 100))
    return "\n".join(filter(None, [head, "import", *dummies, ierror, f"end {kind.split()[-1]}"]))


def interface(prefix: str, function: Function) -> str:
    has_ierror = function.result == "int" and function.name != "Pcontrol"
    return procedure(function, prefix + function.symbol,
                     [dummy_argument(p) for p in function.fortran_parameters],
                     "integer :: ierror" * has_ierror)


def status_conversions(prefix: str, suffix: str, ierror: str) -> str:
    """MPI_Status_f2f08 and its inverse, as generic names if the specific ones have a suffix."""
    array, record = "integer :: f_status(MPI_STATUS_SIZE)", "type(MPI_Status) :: f08_status"
    text = ""
    for name, arguments in ("f2f08", "f_status, f08_status"), ("f082f", "f08_status, f_status"):
        generic = f"{prefix}MPI_Status_{name}"
        text += "\n".join([f"interface {generic * bool(suffix)}",
                           f"subroutine {generic}{suffix}({arguments}, ierror)", "import", array, record,
                           ierror, "end subroutine", "end interface", ""])
    return text


def module(c_headers: str, functions: list[Function]) -> str:
    interfaces = [interface(prefix, f) for f in functions if f.is_in_fortran for prefix in ("", "P")]
    conversions = [status_conversions(prefix, "", "integer :: ierror") for prefix in ("", "P")]
    return "\n".join(["module mpi", "use farside_mpi_types", "implicit none", *declarations(c_headers),
                      *conversions, "interface", *interfaces, FORTRAN_ONLY, "end interface",
                      "end module", ""])
