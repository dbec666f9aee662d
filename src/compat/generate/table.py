"""Reads the declarations of the functions, and what functions.txt adds to them."""
from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

HANDLES = "Comm|Datatype|Errhandler|File|Group|Info|Message|Op|Request|Session|Win"
OTHER_ROLES = {"in", "inout", "sentinel", "detached", "wide", "unread", "logical", "integer",
               "address", "pointer", "position", "trimmed", "weights", "c_only", "first", "contiguous"}
# A dialect's handles are integers already, and it has its own conversions.
CONVERSIONS = r".*_(toint|fromint|c2f|f2c|c2f08|f082c|f082f|f2f08)"


class TableError(Exception):
    """The table and the header disagree."""


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # as mpi.h has it
    length: str
    roles: frozenset[str]

    @property
    def base(self) -> str:
        """The type without its qualifier, stars and brackets."""
        return re.split(r"[ *\[]", self.type.removeprefix("const "))[0]

    @property
    def is_pointer(self) -> bool:
        return "*" in self.type or "[" in self.type

    @property
    def is_const(self) -> bool:
        return self.type.startswith("const ")

    @property
    def is_handle(self) -> bool:
        return re.fullmatch(f"MPI_({HANDLES})", self.base) is not None

    @property
    def is_callback(self) -> bool:
        return "_function" in self.base

    @property
    def is_choice(self) -> bool:
        """Whether Fortran passes a buffer of any type."""
        return self.base == "void" and not self.roles & {
            "address", "c_only", "detached", "integer", "logical", "pointer", "unread"}

    @property
    def is_read(self) -> bool:
        return self.is_const or bool(self.roles & {"in", "inout"})

    @property
    def is_written(self) -> bool:
        return not self.is_const and "in" not in self.roles

    @property
    def family(self) -> str:
        """The fs_family of its values, or nothing if no dialect changes them."""
        names = [self.base.removeprefix("MPI_")] if self.is_handle else self.roles - OTHER_ROLES
        return "".join(f"FS_FAMILY_{name.upper()}" for name in names)


@dataclass(frozen=True)
class Function:
    prefix: str  # MPI or MPIX
    name: str
    result: str
    parameters: list[Parameter]
    marks: frozenset[str]  # the words of its row that have a plus sign

    @property
    def symbol(self) -> str:
        return f"{self.prefix}_{self.name}"

    @property
    def is_large(self) -> bool:
        return self.name.endswith("_c")

    @property
    def is_in_fortran(self) -> bool:
        """Whether mpif.h and the module mpi have it."""
        return not self.name.startswith("T_") and not self.is_large

    @property
    def is_in_f08(self) -> bool:
        return not self.name.startswith("T_") and "obsolete" not in self.marks

    @property
    def f08_name(self) -> str:
        """The name of its specific procedure, which the standard fixes for profilers."""
        return f"{self.symbol}_f08{'ts' * any(p.is_choice for p in self.parameters)}"

    @property
    def new_request(self) -> Parameter | None:
        return next((p for p in self.parameters if p.type == "MPI_Request *" and not p.is_read), None)

    @property
    def ends_without_request(self) -> bool:
        """Whether it leaves an operation under way that no request stands for."""
        is_one_sided = any(p.type == "MPI_Win" for p in self.parameters)
        return not self.new_request and (is_one_sided or "_begin" in self.name)

    @property
    def fortran_parameters(self) -> list[Parameter]:
        return [p for p in self.parameters if "c_only" not in p.roles]


@dataclass
class Passing:
    """How an entry point hands one parameter down: C for its own signature, and around the call."""
    declaration: str
    argument: str
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def definition(head: str, passings: list[Passing], call: str, *last: str) -> str:
    """A C function. `call` is the statement that calls down, with {} for its arguments."""
    statements = [*(line for p in passings for line in p.before),
                  call.format(", ".join(p.argument for p in passings)),
                  *(line for p in passings for line in p.after), *last]
    return head + " {\n" + "".join(f"    {line}\n" for line in statements) + "}\n"


def read_rows(table: Path) -> dict[str, list[str]]:
    text = re.sub(r"^#.*", "", table.read_text(), flags=re.MULTILINE)
    rows: dict[str, list[str]] = {}
    for row in filter(None, re.sub(r"\n +", " ", text).splitlines()):
        names, _, words = row.partition("=")
        rows |= dict.fromkeys(names.split(), words.split())
    return rows


def parameter(declaration: str, notes: dict[str, str]) -> Parameter:
    """Takes the parameter's note out of `notes`, where it is what follows the name in its row."""
    found = re.fullmatch(r"(.*?) ?(\w+)((?:\[\d*\])*)", declaration)
    if not found or not found[1]:
        raise TableError(f'the parameter "{declaration}" has no name')
    length, *roles = notes.pop(found[2], "").split(":")
    return Parameter(found[2], found[1] + found[3], length[1:-1], frozenset(roles))


def declarations(header: Path) -> Iterator[tuple[str, str, str, str]]:
    """The prefix, the name, the result and the parameters of each function."""
    text = " ".join(re.sub(r"^#.*", "", header.read_text(), flags=re.MULTILINE).split())
    for result, name, listed in re.findall(r"FARSIDE_FUNCTION\( ?(\w+), (\w+), \((.*?)\)\);", text):
        yield "MPI", name, result, listed
    for name, listed in re.findall(r"FARSIDE_EXTENSION\( ?(\w+), \((.*?)\)\);", text):
        yield "MPIX", name, "int", listed


def read_functions(header: Path, rows: dict[str, list[str]]) -> Iterator[Function]:
    for prefix, name, result, listed in declarations(header):
        if re.fullmatch(CONVERSIONS, name):
            continue
        row = rows.get(name, rows.get(name.removesuffix("_c"), []))
        notes = {found[1]: found[2] for word in row if (found := re.fullmatch(r"(\w+)(.*)", word))}
        parameters = [parameter(text, notes) for text in listed.split(", ") if text not in ("void", "...")]
        if notes:
            raise TableError(f"{prefix}_{name} has no parameter {', '.join(notes)}")
        yield Function(prefix, name, result, parameters,
                       frozenset(word[1:] for word in row if word[0] == "+"))
