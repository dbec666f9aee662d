"""The C entry points of a dialect: each translates its arguments and calls the library."""
import re

from table import Function, Parameter, Passing, definition


def dialect_type(p: Parameter) -> str:
    if p.is_callback:
        return "fs_callback *"
    if "wide" in p.roles:
        return "MPI_Count"
    if p.base == "MPI_File":
        return p.type.replace(p.base, "fs_file_handle")
    is_int = p.is_handle or p.base == "MPI_Status" or (p.family and p.base.startswith("MPI_T_"))
    return p.type.replace(p.base, "int") if is_int else p.type


def declare(p: Parameter) -> str:
    element, bracket, rest = dialect_type(p).partition("[")
    # As a pointer, because the compiler takes an array for a promise that no sentinel is passed.
    return f"{element} *{p.name}" if rest == "]" else f"{element} {p.name}{bracket}{rest}"


def pass_callback(p: Parameter) -> Passing:
    if owner := re.fullmatch(r"MPI_(\w+)_errhandler_function", p.base):
        trampoline = f"fs_errhandler_trampoline(FS_FAMILY_{owner[1].upper()}, {p.name})"
    else:
        trampoline = f"fs_reduction_trampoline({p.name})"
    return Passing(declare(p), f"({p.type}){trampoline}")


def pass_status(p: Parameter) -> Passing:
    room, ours, count = f"{p.name}_room", f"our_{p.name}", p.length or "1"
    if p.is_const:
        return Passing(declare(p), f"fs_inward_status({p.name}, &{room})", [f"MPI_Status {room};"])
    return Passing(
        declare(p), ours,
        [f"fs_scratch {room};",
         f"MPI_Status *{ours} = fs_statuses_prepare({p.name}, {count}, &{room});"],
        [f"fs_statuses_deliver({ours}, {count}, {p.name});", f"fs_scratch_release(&{room});"])


def pass_array(p: Parameter) -> Passing:
    room, ours = f"{p.name}_room", f"our_{p.name}"
    count = f"fs_count_{p.length}" if "(" in p.length else p.length
    if not p.is_read:
        return Passing(declare(p), p.name, after=[
            f"if (result_ == MPI_SUCCESS) fs_outward_in_place({p.family}, {p.name}, {count});"])
    inward = "fs_inward_handles" if p.is_handle else "fs_inward_values"
    back = [f"fs_outward_handles({p.family}, {ours}, {count}, {p.name});"] if p.is_written else []
    return Passing(
        declare(p), ours,
        [f"fs_scratch {room};",
         f"void *{ours} = {inward}({p.family}, {p.name}, {count}, &{room});"],
        [*back, f"fs_scratch_release(&{room});"])


def pass_reference(p: Parameter) -> Passing:
    """A null pointer stays null, for the library to report."""
    ours = f"our_{p.name}"
    c_type, unwritten, kind = (p.base, "NULL", "_handle") if p.is_handle else (
        "int", "FS_UNWRITTEN", "")
    given = f"{p.name} ? fs_inward{kind}({p.family}, *{p.name}) : " if p.is_read else ""
    back = f"if ({ours} != {unwritten}) *{p.name} = fs_outward{kind}({p.family}, {ours});"
    return Passing(declare(p), f"{p.name} ? ({p.type})&{ours} : NULL",
                   [f"{c_type} {ours} = {given}{unwritten};"], [back] if p.is_written else [])


def pass_value(p: Parameter) -> Passing:
    kind = "_handle" if p.is_handle else "_offset" if p.base == "MPI_Offset" else ""
    return Passing(declare(p), f"({p.type})fs_inward{kind}({p.family}, {p.name})")


def passing(p: Parameter) -> Passing:
    if "unread" in p.roles:
        return Passing(f"FS_UNUSED {declare(p)}", "NULL")
    if "sentinel" in p.roles:
        return Passing(declare(p), f"fs_inward_buffer({p.name})")
    if "detached" in p.roles:
        return Passing(declare(p), p.name,
                       after=[f"if (result_ == MPI_SUCCESS) fs_outward_buffer({p.name});"])
    if p.is_callback:
        return pass_callback(p)
    if p.base == "MPI_Status":
        return pass_status(p)
    if not p.family:
        return Passing(declare(p), p.name)
    if p.length:
        return pass_array(p)
    return pass_reference(p) if p.is_pointer else pass_value(p)


def head(function: Function, declarations: list[str]) -> str:
    listed = ", ".join(declarations) or "void"
    return f"FS_COMPAT_AS({function.prefix}, {function.result}, {function.name}, {listed})"


def entry_point(function: Function) -> str:
    passings = [passing(p) for p in function.parameters]
    widens = any("wide" in p.roles and p.base == "int" for p in function.parameters)
    result = "fs_outward(FS_FAMILY_ERROR, result_)" if function.result == "int" else "result_"
    return definition(
        head(function, [p.declaration for p in passings]), passings,
        f"{function.result} result_ = FS_NEXT.{function.name}{'_c' if widens else ''}({{}});",
        f"return {result};")


def source(functions: list[Function]) -> str:
    return "\n".join(['#include "compat/calls.h"\n#include "compat/peers.h"\n',
                      *(entry_point(f) for f in functions if "c" not in f.marks)])


def owner(function: Function, dereference: str = "") -> str:
    """The family and the handle of the object whose error handler hears of a failure."""
    found = [p for p in function.parameters if p.type in ("MPI_Comm", "MPI_File", "MPI_Session", "MPI_Win")]
    return f"{found[0].family}, (int){dereference}{found[0].name}" if found else "FS_WITHOUT_OWNER"


def refusal(function: Function) -> str:
    return definition(head(function, [f"FS_UNUSED {declare(p)}" for p in function.parameters]), [],
                      f'return fs_refuse({owner(function)}, "{function.symbol}");')


def refusals(functions: list[Function]) -> str:
    return "\n".join(['#include "compat/raise.h"\n', *(refusal(f) for f in functions if "c" not in f.marks)])


def prototypes(function: Function) -> str:
    private = f"fs_compat_{function.name}"
    return (f"{function.result} {private}({', '.join(map(declare, function.parameters)) or 'void'});\n"
            f'FS_VISIBLE __typeof__({private}) fs_public_{function.name} __asm__("{function.symbol}");')


def header(functions: list[Function], mpich_extensions: list[Function]) -> str:
    names = " \\\n".join(f"    X({f.prefix}, {f.name})" for f in functions)
    declared = "\n".join(map(prototypes, [*functions, *mpich_extensions]))
    return f"""\
#ifndef FS_COMPAT_CALLS_H
#define FS_COMPAT_CALLS_H

#include "compat/export.h"
#include "compat/status.h"
#include "compat/trampoline.h"

#include <mpi-ext.h>

#define FS_LIBRARY_FUNCTIONS(X) \\
{names} \\
    X(MPIX, Attr_get_fortran) X(MPIX, Attr_set_fortran) X(MPIX, Errhandler_set_destructor) \\
    X(MPIX, Keyval_set_destructor) X(MPIX, Keyval_set_fortran) X(MPIX, Op_set_destructor) \\
    X(MPIX, Raise_error) X(MPIX, Request_set_observer)

// The library's functions, which are found when this layer is loaded. In the second table, those of
// a profiling library take their place.
#define FS_LIBRARY_MEMBER(prefix, name) __typeof__(P##prefix##_##name) *name;
extern FS_INTERNAL struct fs_library {{
    FS_LIBRARY_FUNCTIONS(FS_LIBRARY_MEMBER)
}} fs_library, fs_profiled_library;

// The same functions in the dialect: by a private name, and by the one that a profiler replaces.
{declared}

#endif
"""
