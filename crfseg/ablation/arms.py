"""One of the things that a study compares."""

from dataclasses import dataclass

from ..tagging.backend import Recipe


@dataclass(frozen=True)
class Arm:
    recipe: Recipe
    base: str | None = None  # the arm that it is compared with
    series: str | None = None  # with `width`, its place on a curve
    width: int | None = None
    flags: str = ""  # what makes `crfseg train` train it
