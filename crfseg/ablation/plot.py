"""Plots of a study."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from ..errors import InputError
from ..plumbing.files import PathLike, replacing
from .results import ArmResult

PLOT_TYPES = ("png", "pdf", "svg", "eps", "jpg", "tiff")
_TITLES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "test_f1": "Test F1"}
_MARKERS = "os^Dv<>Ph*"
# Typefaces with Chinese characters, on Linux, macOS and Windows. Matplotlib's own has none.
_CHINESE_FONTS = re.compile(
    "CJK|Source Han|WenQuanYi|AR PL|PingFang|Hiragino Sans GB|[HS](ei|ong)ti|Arial Unicode"
    "|JhengHei|YaHei|Sim(Hei|Sun)|MingLiU"
)


class Plot(Figure):
    """A notebook shows it even if pyplot was never used."""

    def save(self, path: PathLike) -> None:
        kind = plot_type(path)
        with replacing(path) as file:
            self.savefig(file, format=kind, dpi=200)

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png")
        return picture.getvalue()


def plot_type(path: PathLike) -> str:
    if (kind := Path(path).suffix.lower().lstrip(".")) not in PLOT_TYPES:
        raise InputError(f"a plot's name must end in one of .{', .'.join(PLOT_TYPES)}")
    return kind


def plot_of(arms: Sequence[ArmResult]) -> Plot:
    has_sizes = any(arm.size < 1 for arm in arms)
    is_sweep = has_sizes or len({arm.width for arm in arms} - {None}) > 1
    draw = _draw_learning_curves if has_sizes else _draw_curves if is_sweep else _draw_points
    measures = [measure for measure in _TITLES if getattr(arms[0], measure) is not None]
    figure = Plot(figsize=(10, 4 if is_sweep else 1.2 + 0.35 * len(arms)), layout="constrained")
    panels = figure.subplots(1, len(measures), sharey=True)
    for panel, measure in zip(panels, measures, strict=True):
        lines = draw(panel, arms, measure)
        panel.set_title(_TITLES[measure])
        panel.grid(alpha=0.3)
    if lines:
        names = figure.legend(lines.values(), lines, loc="outside lower center", ncols=3).texts
    else:
        names = panels[0].get_yticklabels()
    fonts = ["DejaVu Sans", *sorted(filter(_CHINESE_FONTS.search, get_font_names()))]
    for name in names:
        name.set(fontfamily=fonts, parse_math=False)  # a $ in a name is a $
    return figure


def _draw_curves(panel: Any, arms: Sequence[ArmResult], measure: str) -> dict[str, Any]:
    curves, lines = defaultdict(list), {}
    for arm in arms:
        curves[arm.series or arm.name].append(arm)
    for number, (name, points) in enumerate(curves.items()):
        if points[0].width is None:
            level = getattr(points[0], measure)
            lines[name] = panel.axhline(level, color=f"C{number}", linestyle="--")
        else:
            lines[name] = _curve(panel, number, points, "width", measure)
    panel.set_xticks(sorted({arm.width for arm in arms if arm.width is not None}))
    panel.set_xlabel("Width of context")
    return lines


def _draw_learning_curves(panel: Any, arms: Sequence[ArmResult], measure: str) -> dict[str, Any]:
    lines = {}
    for number, whole in enumerate(arm for arm in arms if arm.size == 1):
        points = [whole, *(arm for arm in arms if arm.size < 1 and arm.base == whole.name)]
        points.sort(key=lambda point: point.size)
        lines[whole.name] = _curve(panel, number, points, "characters", measure)
    panel.set_xscale("log")
    panel.minorticks_off()
    sizes = [point.characters for point in points]
    panel.set_xticks(sizes, [f"{size:,}" for size in sizes], rotation=45)
    panel.set_xlabel("Characters trained on")
    return lines


def _draw_points(panel: Any, arms: Sequence[ArmResult], measure: str) -> dict[str, Any]:
    """The names stand on the axis, so no line needs a legend."""
    means, spreads = _means_and_spreads(arms, measure)
    panel.errorbar(means, range(len(arms)), xerr=spreads, fmt="o", capsize=3)
    panel.set_yticks(range(len(arms)), [arm.name for arm in arms])
    panel.set_ylim(len(arms) - 0.5, -0.5)
    return {}


def _curve(panel: Any, number: int, points: Sequence[ArmResult], across: str, measure: str) -> Any:
    look = {"color": f"C{number}", "marker": _MARKERS[number % len(_MARKERS)], "markersize": 4}
    places = [getattr(point, across) for point in points]
    return panel.errorbar(places, *_means_and_spreads(points, measure), capsize=2, **look)


def _means_and_spreads(arms: Sequence[ArmResult], measure: str) -> tuple[list[float], list[float]]:
    spreads = [getattr(arm, f"{measure}_sd", None) or 0 for arm in arms]
    return [getattr(arm, measure) for arm in arms], spreads
