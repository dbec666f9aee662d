#!/usr/bin/env python3
"""Draws figures of several MPIs as SVG, with gnuplot. A plot's panels share their axes."""
import subprocess
from pathlib import Path
from typing import TypeVar

X = TypeVar("X")
# A panel's title, then a place on its axis, then an MPI's name.
Panels = dict[str, dict[X, dict[str, float]]]

# Distinct to colour-blind readers too, as are the shapes of the points.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"]
SHAPES = [7, 5, 9, 13, 11, 15]
WIDTH = 800


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def size_label(size: int) -> str:
    units = ((20, "M"), (10, "K"), (0, ""))
    return next(f"{size >> shift}{unit}" for shift, unit in units if size % (1 << shift) == 0)


def tics(labels: dict[str, int]) -> str:
    return "(" + ", ".join(f"{quoted(label)} {place}" for label, place in labels.items()) + ")"


def value_range(panels: Panels[X]) -> str:
    values = [value for panel in panels.values() for figures in panel.values() for value in figures.values()]
    return f"[{min(values) / 1.5}:{max(values) * 1.5}]"


def plot_command(style: str, series: dict[str, list[tuple[float, float]]]) -> str:
    """Every MPI is listed, even without points, so that each keeps its colour and its key."""
    plots = (f"'-' with {style} title {quoted(name)} linewidth 2 pointsize 0.6 "
             f"linecolor rgb '{COLOURS[i % len(COLOURS)]}' pointtype {SHAPES[i % len(SHAPES)]}"
             for i, name in enumerate(series))
    blocks = ("".join(f"{x} {y}\n" for x, y in points or [(1, float("nan"))]) + "e\n"
              for points in series.values())
    return f"plot {', '.join(plots)}\n{''.join(blocks)}"


def render(path: Path, height: int, margins: str, settings: list[str], panels: list[str]) -> None:
    script = [
        "set encoding utf8",
        f"set terminal svg size {WIDTH},{height} noenhanced font 'sans-serif,12' background 'white'",
        "set grid linetype 1 linecolor rgb '#e4e4e4'", "set border 3", "set tics nomirror scale 0",
        f"set key maxrows 1 reverse Left samplen 2 center bottom at screen 0.5, {4 / height}",
        *settings,
        f"set multiplot layout 1,{len(panels)} margins {margins} spacing 0.04",
        panels[0], "unset key; unset ylabel; set format y ''; set ytics autofreq", *panels[1:],
        "unset multiplot",
    ]
    svg = subprocess.run(["gnuplot"], input="\n".join(script) + "\n", stdout=subprocess.PIPE,
                         encoding="utf-8", check=True).stdout
    path.write_text("\n".join(filter(None, map(str.strip, svg.splitlines()))) + "\n", encoding="utf-8")


def draw_curves(path: Path, title: str, unit: str, names: list[str], panels: Panels[int]) -> None:
    sizes = sorted({size for panel in panels.values() for size in panel})
    settings = ["set logscale xy", f"set xrange [{sizes[0] / 1.5}:{sizes[-1] * 1.5}]",
                f"set yrange {value_range(panels)}", "set xlabel 'bytes' offset 0,0.4",
                f"set xtics {tics({size_label(size): size for size in sizes})}",
                f"set ylabel {quoted(unit)}"]
    commands = [
        f"set title {quoted(f'{title}: {panel_title}')}\n" + plot_command("linespoints", {
            name: [(size, figures[name]) for size, figures in sorted(panel.items()) if name in figures]
            for name in names})
        for panel_title, panel in panels.items()]
    render(path, 320, "0.1,0.98,0.24,0.88", settings, commands)


def draw_points(path: Path, unit: str, names: list[str], panels: Panels[str]) -> None:
    """A line for each label, with a point on it for each MPI."""
    labels = dict.fromkeys(label for panel in panels.values() for label in panel)
    lines = {label: -number for number, label in enumerate(labels)}
    settings = ["set logscale x", f"set xrange {value_range(panels)}", f"set xlabel {quoted(unit)}",
                f"set yrange [{-len(lines)}:1]", f"set ytics {tics(lines)}"]
    commands = [
        f"set title {quoted(panel_title)}\n" + plot_command("points", {
            name: [(figures[name], lines[label]) for label, figures in panel.items() if name in figures]
            for name in names})
        for panel_title, panel in panels.items()]
    height = 140 + 20 * len(lines)
    render(path, height, f"0.28,0.98,{80 / height},{1 - 40 / height}", settings, commands)
