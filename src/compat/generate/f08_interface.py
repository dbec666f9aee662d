"""The source of the module mpi_f08, and of the types that it shares with the module mpi."""
from fortran_interface import (KINDS, TYPES, dummy_argument, integer_constant, numbers, procedure, shape,
                               status_conversions)
from table import HANDLES, Function, Parameter

HANDLE_TYPES = [f"MPI_{name}" for name in HANDLES.split("|")]
OPERATORS = {"==": "equal", "/=": "unequal"}
IERROR = "integer, optional, intent(out) :: ierror"
ADDRESS = "integer(MPI_ADDRESS_KIND)"

# standard/dialect.c knows these variables by their C names.
SENTINELS = """\
logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .true.
logical, parameter :: MPI_ASYNC_PROTECTS_NONBLOCKING = .true.
integer(c_int), bind(C, name="farside_f08_bottom") :: MPI_BOTTOM
integer(c_int), bind(C, name="farside_f08_in_place") :: MPI_IN_PLACE
integer(c_int), bind(C, name="farside_f08_buffer_automatic"), target :: MPI_BUFFER_AUTOMATIC
integer(c_int), bind(C, name="farside_f08_unweighted") :: MPI_UNWEIGHTED(1)
integer(c_int), bind(C, name="farside_f08_weights_empty") :: MPI_WEIGHTS_EMPTY(1)
type(MPI_Status), bind(C, name="farside_f08_status_ignore") :: MPI_STATUS_IGNORE
type(MPI_Status), bind(C, name="farside_f08_statuses_ignore") :: MPI_STATUSES_IGNORE(1)
integer :: MPI_ERRCODES_IGNORE(1)
character :: MPI_ARGV_NULL(1), MPI_ARGVS_NULL(1, 1)
"""

FORTRAN_ONLY = f"""\
interface MPI_Sizeof
subroutine MPI_Sizeof_f08ts(x, size, ierror) bind(C, name="mpi_sizeof_descriptor")
import
type(*), dimension(..), intent(in) :: x
integer(c_int), intent(out) :: size
integer(c_int), optional, intent(out) :: ierror
end subroutine
end interface
interface MPI_F_sync_reg
subroutine MPI_F_sync_reg_f08ts(buf, ierror)
type(*), dimension(..), asynchronous :: buf
{IERROR}
end subroutine
end interface
"""

# The arguments of each kind of callback, in order.
Arguments = dict[str, str]


def attribute_callbacks(owner: str, handle: str, name: str) -> dict[str, Arguments]:
    key = {f"{owner.lower()}_keyval": "integer"}
    return {
        f"MPI_{owner}_copy_attr_function": {
            f"old{owner.lower()}": f"type({handle})", **key, "extra_state": ADDRESS,
            "attribute_val_in": ADDRESS, "attribute_val_out": ADDRESS, "flag": "logical",
            "ierror": "integer"},
        f"MPI_{owner}_delete_attr_function": {
            name: f"type({handle})", **key, "attribute_val": ADDRESS, "extra_state": ADDRESS,
            "ierror": "integer"}}


def counted_callbacks(suffix: str, count: str) -> dict[str, Arguments]:
    pointer, datatype = "type(c_ptr), value", "type(MPI_Datatype)"
    return {
        f"MPI_User_function{suffix}": {
            "invec": pointer, "inoutvec": pointer, "len": count, "datatype": datatype},
        f"MPI_Datarep_conversion_function{suffix}": {
            "userbuf": pointer, "datatype": datatype, "count": count, "filebuf": pointer,
            "position": "integer(MPI_OFFSET_KIND)", "extra_state": ADDRESS, "ierror": "integer"}}


CALLBACKS: dict[str, Arguments] = {
    **attribute_callbacks("Comm", "MPI_Comm", "comm"),
    **attribute_callbacks("Type", "MPI_Datatype", "datatype"),
    **attribute_callbacks("Win", "MPI_Win", "win"),
    **counted_callbacks("", "integer"),
    **counted_callbacks("_c", "integer(MPI_COUNT_KIND)"),
    **{f"MPI_{owner}_errhandler_function": {owner.lower(): f"type(MPI_{owner})", "error_code": "integer"}
       for owner in ("Comm", "File", "Session", "Win")},
    "MPI_Datarep_extent_function": {
        "datatype": "type(MPI_Datatype)", "extent": ADDRESS, "extra_state": ADDRESS, "ierror": "integer"},
    "MPI_Grequest_query_function": {
        "extra_state": ADDRESS, "status": "type(MPI_Status)", "ierror": "integer"},
    "MPI_Grequest_free_function": {"extra_state": ADDRESS, "ierror": "integer"},
    "MPI_Grequest_cancel_function": {"extra_state": ADDRESS, "complete": "logical", "ierror": "integer"},
}


def types_module() -> str:
    lines = ["module farside_mpi_types", "use, intrinsic :: iso_c_binding, only: c_int", "implicit none",
             "private", f"public :: {', '.join(f'operator({sign})' for sign in OPERATORS)}",
             "type, bind(C), public :: MPI_Status", "integer(c_int) :: MPI_SOURCE, MPI_TAG, MPI_ERROR",
             "integer(c_int), private :: internal(5)", "end type"]
    for handle in HANDLE_TYPES:
        lines += [f"type, bind(C), public :: {handle}", "integer(c_int) :: MPI_VAL", "end type"]
    for sign, name in OPERATORS.items():
        lines += [f"interface operator({sign})",
                  *(f"module procedure {handle}_{name}" for handle in HANDLE_TYPES), "end interface"]
    lines.append("contains")
    for handle in HANDLE_TYPES:
        for sign, name in OPERATORS.items():
            lines += [f"elemental logical function {handle}_{name}(left, right) result(holds)",
                      f"type({handle}), intent(in) :: left, right",
                      f"holds = left%MPI_VAL {sign} right%MPI_VAL", "end function"]
    return "\n".join([*lines, "end module", ""])


def constant(name: str, cast: str, value: int) -> str:
    if f"MPI_{cast}" not in HANDLE_TYPES:
        return integer_constant(name, cast, value)
    return f"type(MPI_{cast}), parameter :: {name} = MPI_{cast}({value})"


def callbacks() -> list[str]:
    lines = ["abstract interface"]
    for name, arguments in CALLBACKS.items():
        lines += [f"subroutine {name}( &", f"{', '.join(arguments)})", "import",
                  *(f"{kind} :: {argument}" for argument, kind in arguments.items()), "end subroutine"]
    lines.append("end interface")
    for owner in "Comm", "Type", "Win":
        prefix = f"MPI_{owner.upper()}"
        lines += [f"procedure(MPI_{owner}_copy_attr_function) :: {prefix}_DUP_FN, {prefix}_NULL_COPY_FN",
                  f"procedure(MPI_{owner}_delete_attr_function) :: {prefix}_NULL_DELETE_FN"]
    return lines + [f"procedure(MPI_Datarep_conversion_function{suffix}) :: MPI_CONVERSION_FN_NULL{suffix}"
                    for suffix in ("", "_c")]


def fortran_type(p: Parameter) -> str:
    if p.roles & {"pointer", "detached"}:
        return "type(c_ptr)"
    if p.is_handle or p.base == "MPI_Status":
        return f"type({p.base})"
    keys = ["MPI_Count"] if "wide" in p.roles else [*sorted(p.roles), p.base]
    return next((TYPES[key] for key in keys if key in TYPES), "integer")


def intent(function: Function, p: Parameter) -> str:
    """What may be a sentinel has none, unless it is only read."""
    is_value = bool(p.roles & {"address", "integer"}) and "get_attr" not in function.name
    if p.is_const or not p.is_pointer or is_value or "in" in p.roles:
        return ", intent(in)"
    if p.is_choice or p.base == "MPI_Status" or "weights" in p.roles or p.name == "array_of_errcodes":
        return ""
    return ", intent(inout)" if "inout" in p.roles else ", intent(out)"


def dummy(function: Function, p: Parameter) -> str:
    if p.is_callback:
        return f"procedure({p.base}) :: {p.name}"
    if "unread" in p.roles:
        return dummy_argument(p)
    if p.is_choice:
        is_kept = function.new_request or function.ends_without_request or p.roles & {"first", "contiguous"}
        return f"type(*), dimension(..){intent(function, p)}{', asynchronous' * bool(is_kept)} :: {p.name}"
    dimensions = "(*)" * bool(p.length) if p.base == "MPI_Status" else shape(p)
    return f"{fortran_type(p)}{intent(function, p)} :: {p.name}{dimensions}"


def dummies(function: Function) -> list[str]:
    return [dummy(function, p) for p in function.fortran_parameters]


def generics(functions: list[Function]) -> dict[str, list[Function]]:
    """A large-count form has its function's generic name, unless only a callback tells them apart.

    Where its arguments are of the same kinds as that function's, it is not needed."""
    found: dict[str, list[Function]] = {}
    for function in sorted(functions, key=lambda f: f.is_large):
        has_callback = any(p.is_callback for p in function.parameters)
        forms = found.setdefault(function.symbol if has_callback else function.symbol.removesuffix("_c"), [])
        if not forms or dummies(forms[0]) != dummies(function):
            forms.append(function)
    return found


def generic(prefix: str, name: str, forms: list[Function]) -> str:
    bodies = [procedure(f, prefix + f.f08_name, dummies(f), IERROR * (f.result == "int")) for f in forms]
    return "\n".join([f"interface {prefix}{name}", *bodies, "end interface"])


def module(c_headers: str, functions: list[Function]) -> str:
    named = generics([f for f in functions if f.is_in_f08])
    return "\n".join([
        "module mpi_f08", "use, intrinsic :: iso_c_binding, only: c_int, c_ptr", "use farside_mpi_types",
        "implicit none", "private :: c_int", *KINDS, *(constant(*each) for each in numbers(c_headers)),
        SENTINELS, *callbacks(), FORTRAN_ONLY,
        *(status_conversions(prefix, "_f08", IERROR) for prefix in ("", "P")),
        *(generic(prefix, name, forms) for name, forms in named.items() for prefix in ("", "P")),
        "end module", ""])
