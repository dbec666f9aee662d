"""Reads the functions of include/mpi.h, and what functions.txt adds to them."""
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

HANDLES = "Comm|Datatype|Errhandler|File|Group|Info|Message|Op|Request|Session|Win"
OTHER_ROLES = {"in", "inout", "sentinel", "detached", "wide", "unread", "logical", "integer",
               "address", "pointer", "position", "trimmed", "weights", "c_only"}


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
    name: str
    result: str
    parameters: list[Parameter]
    by_hand: frozenset[str]  # the languages

    @property
    def is_in_fortran(self) -> bool:
        return not self.name.startswith("T_") and not self.name.endswith("_c")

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


def parameter(word: str, c_type: str) -> Parameter:
    head, *roles = word.split(":")
    name, _, length = head.removesuffix("]").partition("[")
    return Parameter(name, c_type, length, frozenset(roles))


def read_functions(header: Path, table: Path) -> Iterator[Function]:
    rows = read_rows(table)
    declared = re.findall(r"^FARSIDE_FUNCTION\((\w+), (\w+),\s*\((.*?)\)\);", header.read_text(),
                          re.MULTILINE | re.DOTALL)
    if unknown := rows.keys() - {name for _, name, _ in declared}:
        raise TableError(f"{header} does not declare {', '.join(sorted(unknown))}")
    for result, name, listed in declared:
        if name.endswith(("_toint", "_fromint")):  # a dialect's handles are integers already
            continue
        row = rows.get(name, rows.get(name.removesuffix("_c")))
        if row is None:
            raise TableError(f"{table} has no row for {name}")
        types = [t for t in " ".join(listed.split()).split(", ") if t not in ("void", "...")]
        words = [word for word in row if not word.startswith("+")]
        if len(words) != len(types):
            raise TableError(f"{name} has {len(types)} parameters, and {table} names {len(words)}")
        yield Function(name, result, list(map(parameter, words, types)),
                       frozenset(word[1:] for word in row if word.startswith("+")))
