"""The Fortran entry points: each adapts its arguments and calls the dialect's C entry point."""
from c_calls import declare, owner
from table import Function, Parameter, Passing, definition


def pass_string(p: Parameter) -> Passing:
    room, length = f"{p.name}_room", f"{p.name}_length"
    if p.is_const:
        convert = "fs_fortran_trimmed" if "trimmed" in p.roles else "fs_fortran_string"
        return Passing(declare(p), f"{convert}({p.name}, {length}, &{room})",
                       [f"fs_scratch {room};"], [f"fs_scratch_release(&{room});"])
    return Passing(declare(p), room, [f"fs_fortran_text {room};"],
                   [f"if (result_ == MPI_SUCCESS) fs_fortran_assign({room}, {p.name}, {length});"])


def pass_untyped(p: Parameter) -> Passing:
    if "detached" in p.roles:  # Fortran has no use for the address, and may have no room for it
        return Passing(f"FS_UNUSED void *{p.name}", "&(void *){NULL}")
    if p.roles & {"pointer", "logical"}:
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


# ---- Where the module mpi_f08 differs


def has_own_f08_form(function: Function) -> bool:
    return function.is_large or any(p.is_choice or "detached" in p.roles for p in function.parameters)


def is_counted(function: Function, index: int) -> bool:
    """Whether a buffer holds exactly the count and the datatype that follow it."""
    buffer, *rest = function.parameters[index:index + 3]
    return (buffer.is_choice and not buffer.roles and len(rest) == 2
            and rest[0].type in ("int", "MPI_Count") and rest[1].type == "MPI_Datatype")


def pass_section(p: Parameter, getter: str, before: list[str]) -> Passing:
    return Passing(f"const fs_descriptor *{p.name}", f"our_{p.name}",
                   [*before, f"void *our_{p.name} = fs_section_{getter};"])


def access(function: Function, buffer: Parameter) -> str:
    flags = ["FS_SECTION_READ" if buffer.is_const else "FS_SECTION_WRITTEN"]
    return " | ".join(flags + ["FS_SECTION_NO_COPY"] * function.ends_without_request)


def pass_counted(function: Function, buffer: Parameter, count: Parameter,
                 datatype: Parameter) -> list[Passing]:
    our_count, our_type = f"our_{count.name}", f"our_{datatype.name}"
    getter = f"typed(&sections_, {buffer.name}, {access(function, buffer)}, &{our_count}, &{our_type})"
    copies = [f"MPI_Count {our_count} = *{count.name};", f"int {our_type} = *{datatype.name};"]
    return [pass_section(buffer, getter, copies),
            Passing(passing(count).declaration, f"({count.type}){our_count}"),
            Passing(passing(datatype).declaration, our_type)]


def f08_passing(function: Function, p: Parameter) -> Passing:
    if "detached" in p.roles:
        return Passing(f"void *{p.name}", p.name, after=[
            f"if (result_ == MPI_SUCCESS) fs_f08_detached({p.name});"])
    if "wide" in p.roles:
        return Passing(f"const MPI_Count *{p.name}", f"*{p.name}")
    if not p.is_choice:
        return passing(p)
    if "first" in p.roles:
        return pass_section(p, f"start({p.name})", [])
    if "contiguous" in p.roles:
        return pass_section(p, f"contiguous(&sections_, {p.name})", [])
    return pass_section(p, f"copied(&sections_, {p.name}, {access(function, p)})", [])


def f08_passings(function: Function) -> list[Passing]:
    passings: list[Passing] = []
    while (index := len(passings)) < len(function.parameters):
        if is_counted(function, index):
            passings += pass_counted(function, *function.parameters[index:index + 3])
        else:
            passings.append(f08_passing(function, function.parameters[index]))
    return passings


# ---- Entry points


def entry_point(function: Function, symbol: str, passings: list[Passing], call: str) -> str:
    """`call` is an expression, with {} for the arguments."""
    is_subroutine = function.result == "int"
    declarations = [p.declaration for p in passings if p.declaration] + ["int *ierror"] * is_subroutine
    declarations += [f"size_t {p.name}_length" for p in function.fortran_parameters
                     if p.base == "char" and "unread" not in p.roles]
    result = "void" if is_subroutine else function.result
    return definition(f"FS_FORTRAN_AS({result}, {symbol.lower()}, {', '.join(declarations) or 'void'})",
                      passings, f"{function.result} result_ = {call};",
                      "fs_fortran_return(ierror, result_);" if is_subroutine else "return result_;")


def classic_entry_point(function: Function) -> str:
    symbol = function.symbol.lower()
    aliases = [f"{symbol}_cptr"] * any("pointer" in p.roles for p in function.parameters)
    aliases += [function.f08_name.lower()] * (function.is_in_f08 and not has_own_f08_form(function))
    text = entry_point(function, symbol, [passing(p) for p in function.parameters],
                       f"FS_C({function.name})({{}})")
    return text + "".join(f"FS_FORTRAN_EXPORT({alias}, fortran_{symbol});\n" for alias in aliases)


def f08_entry_point(function: Function) -> str:
    passings, call = f08_passings(function), f"FS_C({function.name})({{}})"
    if any(p.is_choice and "first" not in p.roles for p in function.parameters):
        request = function.new_request.name if function.new_request else "NULL"
        is_persistent = "true" if "_init" in function.name else "false"
        passings[0].before.insert(0, "fs_sections sections_ = {0};")
        passings[-1].after.append(f"fs_sections_end(&sections_, result_, {request}, {is_persistent});")
        refusal = f'fs_raise({owner(function, "*")}, MPI_ERR_BUFFER, "{function.symbol}", sections_.fault)'
        call = f"sections_.fault ? {refusal} : {call}"
    return entry_point(function, function.f08_name, passings, call)


def source(functions: list[Function]) -> str:
    generated = [f for f in functions if "fortran" not in f.marks]
    return "\n".join(['#include "compat/fortran/arguments/sections.h"',
                      '#include "compat/fortran/fortran.h"', '#include "compat/raise.h"\n',
                      *(classic_entry_point(f) for f in generated if f.is_in_fortran),
                      *(f08_entry_point(f) for f in generated if f.is_in_f08 and has_own_f08_form(f))])
