#!/usr/bin/env python3
"""Draws patterns for farside-bench-pattern, whose --help describes their text."""
import math
import random
from typing import NamedTuple

# The limits of an epoch, which keep a pattern to milliseconds with most MPIs.
MOST_BYTES = 4 << 20
MOST_SPANNED_BYTES = 16 << 20
MOST_BLOCKS = 1 << 14
MOST_CALLS = 1024

# Each table gives a choice its weight.
WINDOWS = {"allocate": 3, "create": 3, "alloc-mem": 1, "dynamic": 2, "shared": 1}
OPERATIONS = {"put": 5, "get": 5, "accumulate": 5, "get-accumulate": 3, "fetch-and-op": 1,
              "compare-and-swap": 1}
REDUCTIONS = {"sum": 6, "max": 1, "min": 1, "bxor": 1, "replace": 2, "no-op": 2}
TYPES = {"int8": 2, "short": 1, "int": 2, "int64": 2, "float": 2, "double": 5, "complex": 1, "record": 2}
SHAPES = {"vector": 4, "resized": 1, "transposed": 1, "nested": 1, "struct": 1, "tile": 2, "x-face": 1,
          "y-face": 1, "z-face": 1, "interior": 1, "indexed-block": 1, "shuffled-block": 2, "indexed": 2}
SYNCS = {"flush": 4, "flush-local": 1, "request": 1, "lock": 1, "lock-shared": 1, "lock-all": 1, "pscw": 2,
         "fence": 2}
PLACES = {"adjacent": 1, "spaced": 1, "shuffled": 1}

EXTENTS = {"int8": 1, "short": 2, "int": 4, "int64": 8, "float": 4, "double": 8, "complex": 16, "record": 32}
INTEGERS = {"int8", "short", "int", "int64"}
REALS = INTEGERS | {"float", "double"}
NUMBERS = REALS | {"complex"}
RECORD_BLOCKS = 2
ONE_ELEMENT_OPERATIONS = {"fetch-and-op", "compare-and-swap"}
DEFAULTS = {"origin=contiguous", "target=contiguous", "datatypes=kept", "calls=1", "places=adjacent",
            "offset=0", "origins=one", "target-state=waits"}


class Layout(NamedTuple):
    text: str
    blocks: float  # both are estimates, for one call
    span: float


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, weights: dict[str, int], allowed: set[str] | None = None) -> str:
        names = [name for name in weights if allowed is None or name in allowed]
        return self.choices(names, [weights[name] for name in names])[0]

    def scale(self, least: int, most: int) -> int:
        """Each doubling is as likely as the next."""
        return min(most, int(least * ((most + 1) / least) ** self.random()))

    def composite(self, most: int) -> int:
        """Like scale, but with only four leading bits, so that it divides into blocks."""
        number = self.scale(1, most)
        spare_bits = max(0, number.bit_length() - 4)
        return number >> spare_bits << spare_bits

    def divisor(self, number: int, most: int | None = None) -> int:
        small = [factor for factor in range(1, math.isqrt(number) + 1) if number % factor == 0]
        divisors = sorted({*small, *(number // factor for factor in small)})
        return self.choice([divisor for divisor in divisors if most is None or divisor <= most])


def draw_layout(dice: Dice, elements: int) -> Layout:
    shape = dice.pick(SHAPES)
    block = dice.divisor(elements, max(1, elements // 2))
    count = elements // block
    match shape:
        case "vector" | "tile" | "indexed-block" | "shuffled-block":
            stride = dice.choice([block + dice.scale(1, 16), 2 * block, block * dice.scale(2, 512)])
            return Layout(f"{shape}:{block}:{stride}", count, count * stride)
        case "resized":
            stride = dice.scale(2, 64)
            return Layout(f"{shape}:{stride}", elements, elements * stride)
        case "transposed":
            return Layout(f"{shape}:{block}", elements, elements)
        case "nested":
            return Layout(f"{shape}:{block}:{dice.divisor(count)}", count, 4 * elements)
        case "struct":
            length = dice.divisor(elements, 64)
            structs = elements // length
            return Layout(f"{shape}:{length}", structs * min(3, length), structs * (length + 3))
        case "x-face" | "y-face" | "z-face":
            depth = dice.scale(4, 256)
            layers = 2 if shape == "z-face" else depth + 2
            blocks = elements if shape == "x-face" else count
            return Layout(f"{shape}:{block}:{depth}", blocks, (block + 2) * (count + 2) * layers)
        case "interior":
            height = dice.divisor(count)
            span = (block + 2) * (height + 2) * (count // height + 2)
            return Layout(f"{shape}:{block}:{height}", count, span)
        case _:
            longest, gap = 2 * block, dice.scale(1, 16 * block)
            return Layout(f"{shape}:{longest}:{gap}", count, elements + count * gap / 2)


def draw_operation(dice: Dice) -> tuple[str, str]:
    """An operation with its reduction, and a type that MPI allows for them."""
    operation = dice.pick(OPERATIONS)
    if operation in ("put", "get"):
        return operation, dice.pick(TYPES)
    if operation == "compare-and-swap":
        return operation, dice.pick(TYPES, INTEGERS)
    reduction = dice.pick(REDUCTIONS, set(REDUCTIONS) - {"no-op"} if operation == "accumulate" else None)
    types = {"bxor": INTEGERS, "max": REALS, "min": REALS}.get(reduction, NUMBERS)
    return f"{operation}:{reduction}", dice.pick(TYPES, types)


def draw_data(dice: Dice, element: str, is_single: bool) -> dict[str, object]:
    """The calls of an epoch. The size is drawn once, and the rest again until it keeps to the limits."""
    extent = EXTENTS[element]
    record_blocks = RECORD_BLOCKS if element == "record" else 0
    most = MOST_BLOCKS // record_blocks if record_blocks else MOST_BYTES // extent
    elements = 1 if is_single else dice.composite(most)
    most_calls = min(MOST_CALLS, most // elements)
    is_burst = most_calls > 1 and dice.chance(0.8 if is_single else 0.35)
    has_layouts = [elements > 1 and dice.chance(probability) for probability in (0.4, 0.7)]
    while True:
        calls = dice.scale(2, most_calls) if is_burst else 1
        places = dice.pick(PLACES) if is_burst else "adjacent"
        origin, target = (draw_layout(dice, elements) if has_layout else Layout("contiguous", 1, elements)
                          for has_layout in has_layouts)
        span = max(origin.span, target.span * (1 if places == "adjacent" else 2))
        if (calls * max(origin.blocks, target.blocks) <= MOST_BLOCKS
                and calls * span * extent <= MOST_SPANNED_BYTES):
            return {"elements": elements, "origin": origin.text, "target": target.text,
                    "datatypes": "per-call" if any(has_layouts) and dice.chance(0.15) else "kept",
                    "calls": calls, "places": places,
                    "offset": dice.scale(1, 7) if dice.chance(0.25) else 0}


def draw_pattern(dice: Dice, windows: list[str]) -> str:
    window = dice.pick(WINDOWS, set(windows))
    operation, element = draw_operation(dice)
    is_single = operation.partition(":")[0] in ONE_ELEMENT_OPERATIONS
    data = draw_data(dice, element, is_single)
    sync = dice.pick(SYNCS, set(SYNCS) - {"request"} if is_single else None)
    all_are_origins = dice.chance(0.45)
    computes = not all_are_origins and sync not in ("pscw", "fence") and dice.chance(0.3)
    values: dict[str, object] = {
        "window": window, "op": operation, "type": element, **data, "sync": sync,
        "origins": "all" if all_are_origins else "one", "target-state": "computes" if computes else "waits"}
    pairs = (f"{key}={value}" for key, value in values.items())
    return ",".join(pair for pair in pairs if pair not in DEFAULTS)


def draw(seed: int, count: int, windows: list[str]) -> list[str]:
    """Distinct patterns. A larger count adds to those of a smaller one."""
    dice = Dice(seed)
    drawn: dict[str, None] = {}
    while len(drawn) < count:
        drawn[draw_pattern(dice, windows)] = None
    return list(drawn)
