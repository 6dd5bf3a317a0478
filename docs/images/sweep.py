"""The diagram of the sweep, for the mathematics page."""

import numpy as np

import hotpot
from hotpot.output.figures.style import offscreen

CURVE = hotpot.get_boundary("sigmoid")
DEGREES = np.linspace(-180, 180, 3601)
COLOURS = {1: "#b3261e", 0: "#15558c"}
#: Each point's name, radius, polar angle and class; 1 belongs below the curve.
POINTS = [("A", 0.8, -20, 1), ("B", 0.5, -95, 1), ("C", 0.6, 140, 0), ("D", 1.0, -170, 0)]


def is_below(radius, degrees):
    z = radius * np.exp(1j * np.radians(degrees))
    return z.imag <= CURVE(z.real)


def draw_plane(ax):
    x = np.linspace(-1.15, 1.15, 300)
    ax.fill_between(x, CURVE(x), -1.15, color="#ec8f73", alpha=0.35, lw=0)
    ax.plot(x, CURVE(x), color="black")
    for name, radius, degrees, label in POINTS:
        z = radius * np.exp(1j * np.radians(degrees))
        ax.plot(z.real, z.imag, "o", color=COLOURS[label])
        ax.annotate(name, (z.real, z.imag), (5, 5), textcoords="offset points")
    _, radius, degrees, _ = POINTS[0]
    circle = radius * np.exp(1j * np.radians(DEGREES))
    ax.plot(circle.real, circle.imag, ":", color=COLOURS[1])
    meetings = circle[np.flatnonzero(np.diff(is_below(radius, DEGREES)))]
    ends = [*meetings, radius * np.exp(1j * np.radians(degrees))]
    for z, name in zip(ends, ("ψ₂", "ψ₁", "φ"), strict=True):
        ax.plot([0, z.real], [0, z.imag], color="0.4", lw=0.8)
        ax.annotate(name, (0.8 * z.real, 0.8 * z.imag), (2, -14), textcoords="offset points")
    ax.plot(meetings.real, meetings.imag, "o", mfc="white", mec="black")
    ax.set(aspect=1, xticks=[], yticks=[], xlim=x[[0, -1]], ylim=x[[0, -1]])
    ax.set_title("The curve meets A's circle twice")


def sweep_diagram():
    figure = offscreen((10, 4))
    axes = figure.subplot_mosaic("pa;ps", width_ratios=[2, 3])
    draw_plane(axes["p"])
    right = [is_below(radius, phi - DEGREES) == label for _, radius, phi, label in POINTS]
    for row, (is_right, (*_, label)) in enumerate(zip(right, POINTS, strict=True)):
        axes["a"].fill_between(DEGREES, row - 0.25, row + 0.25, is_right, color=COLOURS[label])
    axes["a"].set_yticks(range(len(POINTS)), [name for name, *_ in POINTS])
    axes["a"].set(xticks=[], xlim=(-180, 180), ylim=(len(POINTS) - 0.5, -0.5))
    axes["a"].set_title("so A is right between t = φ − ψ₁ and t = φ − ψ₂")
    axes["s"].plot(DEGREES, np.sum(right, axis=0), color="black")
    axes["s"].set(xlim=(-180, 180), xticks=range(-180, 181, 90), yticks=range(len(POINTS) + 1))
    axes["s"].set(xlabel="angle t of the curve, in degrees", ylabel="points right")
    return figure
