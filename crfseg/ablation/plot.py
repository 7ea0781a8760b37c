"""Plots of a study."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..plumbing.files import PathLike, replacing
from .results import ArmResult

PLOT_TYPES = ("png", "pdf", "svg", "eps", "jpg", "tiff")
_TITLES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_MARKERS = "os^Dv<>Ph*"


def plot_type(path: PathLike) -> str:
    if (kind := Path(path).suffix.lower().lstrip(".")) not in PLOT_TYPES:
        raise InputError(f"a plot's name must end in one of .{', .'.join(PLOT_TYPES)}")
    return kind


def save_plot(arms: Sequence[ArmResult], path: PathLike) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    kind = plot_type(path)
    has_sizes = any(arm.size < 1 for arm in arms)
    is_sweep = has_sizes or len({arm.width for arm in arms} - {None}) > 1
    draw = _draw_learning_curves if has_sizes else _draw_curves if is_sweep else _draw_points
    with matplotlib.rc_context({"text.parse_math": False}):  # a $ in a name is a $
        figure = Figure(
            figsize=(10, 4 if is_sweep else 1.2 + 0.35 * len(arms)), layout="constrained"
        )
        panels = figure.subplots(1, len(_TITLES), sharey=True)
        for panel, (measure, title) in zip(panels, _TITLES.items(), strict=True):
            draw(panel, arms, measure)
            panel.set_title(title)
            panel.grid(alpha=0.3)
        if is_sweep:
            figure.legend(
                *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3
            )
        with replacing(path) as file:
            figure.savefig(file, format=kind, dpi=200)


def _draw_curves(panel: Any, arms: Sequence[ArmResult], measure: str) -> None:
    curves = defaultdict(list)
    for arm in arms:
        curves[arm.series or arm.name].append(arm)
    for number, (name, points) in enumerate(curves.items()):
        means, spreads = _means_and_spreads(points, measure)
        if points[0].width is None:
            panel.axhline(means[0], color=f"C{number}", linestyle="--", label=name)
        else:
            marker = _MARKERS[number % len(_MARKERS)]
            widths = [point.width for point in points]
            panel.errorbar(
                widths,
                means,
                spreads,
                color=f"C{number}",
                marker=marker,
                markersize=4,
                capsize=2,
                label=name,
            )
    panel.set_xticks(sorted({arm.width for arm in arms if arm.width is not None}))
    panel.set_xlabel("Width of context")


def _draw_learning_curves(panel: Any, arms: Sequence[ArmResult], measure: str) -> None:
    for number, whole in enumerate(arm for arm in arms if arm.size == 1):
        points = [whole, *(arm for arm in arms if arm.size < 1 and arm.base == whole.name)]
        panel.errorbar(
            [point.characters for point in points],
            *_means_and_spreads(points, measure),
            marker=_MARKERS[number % len(_MARKERS)],
            markersize=4,
            capsize=2,
            label=whole.name,
        )
    panel.set_xscale("log")
    panel.set_xlabel("Characters trained on")


def _draw_points(panel: Any, arms: Sequence[ArmResult], measure: str) -> None:
    means, spreads = _means_and_spreads(arms, measure)
    panel.errorbar(means, range(len(arms)), xerr=spreads, fmt="o", capsize=3)
    panel.set_yticks(range(len(arms)), [arm.name for arm in arms])
    panel.set_ylim(len(arms) - 0.5, -0.5)


def _means_and_spreads(arms: Sequence[ArmResult], measure: str) -> tuple[list[float], list[float]]:
    return [getattr(arm, measure) for arm in arms], [
        getattr(arm, f"{measure}_sd") or 0 for arm in arms
    ]
