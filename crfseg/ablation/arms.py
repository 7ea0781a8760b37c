"""One of the things that a study compares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..tagging.backend import Recipe


@dataclass(frozen=True)
class Arm:
    recipe: Recipe
    base: str | None = None  # the arm that it is compared with
    series: str | None = None  # with `width`, its place on a curve
    width: int | None = None
    flags: str = ""  # what makes `crfseg train` train it
    size: float = 1.0  # the share of the training side that it learns from


def at_sizes(arms: Mapping[str, Arm], sizes: Sequence[float]) -> dict[str, Arm]:
    """Follow each arm by its learning curve: the same arm on less text, compared with the whole."""
    curves = {}
    for name, arm in arms.items():
        curves[name] = arm
        for size in sorted({*sizes} - {1}, reverse=True):
            curves[f"{name}, on {100 * size:g}%"] = replace(arm, base=name, size=size)
    return curves
