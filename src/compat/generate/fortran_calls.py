"""The Fortran entry points: each adapts its arguments and calls the dialect's C entry point."""
from c_calls import declare
from table import Function, Parameter, Passing, definition


def pass_string(p: Parameter) -> Passing:
    room, length = f"{p.name}_room", f"{p.name}_length"
    if p.is_const:
        convert = "fs_fortran_trimmed" if "trimmed" in p.roles else "fs_fortran_string"
        return Passing(declare(p), f"{convert}({p.name}, {length}, &{room})",
                       [f"fs_scratch {room};"], [f"fs_scratch_release(&{room});"])
    return Passing(declare(p), room, [f"fs_fortran_text {room};"],
                   [f"if (*ierror == MPI_SUCCESS) fs_fortran_assign({room}, {p.name}, {length});"])


def pass_untyped(p: Parameter) -> Passing:
    if "detached" in p.roles:  # Fortran has no use for the address, and may have no room for it
        return Passing(f"FS_UNUSED void *{p.name}", "&(void *){NULL}")
    if "pointer" in p.roles:
        return Passing(f"void *{p.name}", p.name)
    if p.roles & {"integer", "address"}:
        c_type = "int" if "integer" in p.roles else "MPI_Aint"
        return Passing(f"const {c_type} *{p.name}", f"(void *)(intptr_t)*{p.name}")
    return Passing(f"void *{p.name}", f"fs_fortran_buffer({p.name})")


def pass_file(p: Parameter) -> Passing:
    wide = f"wide_{p.name}"
    return Passing(f"int *{p.name}", f"&{wide}", [f"fs_file_handle {wide} = *{p.name};"],
                   [f"*{p.name} = (int){wide};"])


def pass_positions(p: Parameter) -> Passing:
    """They are also written by a call that reports a failed request, but not by every failure."""
    count = f"*{p.length}" if p.length else "1"
    return Passing(declare(p), p.name, [f"*{p.length or p.name} = MPI_UNDEFINED;"],
                   [f"fs_fortran_positions({p.name}, {count});"])


def passing(p: Parameter) -> Passing:
    if "c_only" in p.roles:
        return Passing("", "0")
    if "unread" in p.roles:
        return Passing(f"FS_UNUSED void *{p.name}", "NULL")
    if not p.is_pointer:
        return Passing(f"const {'int' if p.is_handle else p.base} *{p.name}", f"*{p.name}")
    if "position" in p.roles:
        return pass_positions(p)
    if "weights" in p.roles:
        return Passing(f"int *{p.name}", f"fs_fortran_weights({p.name})")
    if "logical" in p.roles and p.type == "int *":
        return Passing(declare(p), p.name, after=[f"*{p.name} = *{p.name} != 0;"])
    if p.base == "MPI_Status":
        return Passing(f"int *{p.name}", f"fs_fortran_status({p.name})")
    special = {"char": pass_string, "void": pass_untyped, "MPI_File": pass_file}.get(p.base)
    return special(p) if special else Passing(declare(p), p.name)


def entry_point(function: Function) -> str:
    name, is_subroutine = function.name.lower(), function.result == "int"
    passings = [passing(p) for p in function.parameters]
    declarations = [p.declaration for p in passings if p.declaration]
    declarations += ["int *ierror"] if is_subroutine else []
    declarations += [f"size_t {p.name}_length" for p in function.fortran_parameters
                     if p.base == "char" and "unread" not in p.roles]
    result = "void" if is_subroutine else function.result
    text = definition(
        f"FS_FORTRAN_RETURNING({result}, {name}, {', '.join(declarations) or 'void'})", passings,
        f"{'*ierror =' if is_subroutine else 'return'} fs_compat_{function.name}({{}});")
    if any("pointer" in p.roles for p in function.parameters):
        text += f"FS_FORTRAN_EXPORT({name}_cptr, fortran_{name});\n"
    return text


def source(functions: list[Function]) -> str:
    return "\n".join(['#include "compat/fortran/fortran.h"\n',
                      *(entry_point(f) for f in functions
                        if f.is_in_fortran and "fortran" not in f.by_hand)])
