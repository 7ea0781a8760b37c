"""What an edition says of how its marks were made, so that nobody cites them as an editor's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..text.segmentation import Segmentation
from ..version import VERSION

# How an edition of ours begins to say so, by which it is also known again.
OPENING = "Punctuated by machine, with crfseg"
_CHINESE = {
    False: ("標點由機器添加", "模型", "{}的標點出自底本或他本", "全文{}經人工校對"),
    True: ("标点由机器添加", "模型", "{}的标点出自底本或他本", "全文{}经人工校对"),
}


class Making(NamedTuple):
    model: str
    characters: int
    checked: float  # how many of them
    marks: int
    given: int  # those of the marks that the source had, or that an edition lent

    @staticmethod
    def of(result: Segmentation) -> Making:
        is_given, size = result.parsed.passages.marks > 0, len(result.marks)
        model = result.model
        if loans := result.loans:
            editions = len(loans.names) - bool(loans.language_model)
            is_given = is_given | ((loans.of_gaps >= 0) & (loans.of_gaps < editions))
            model += f" + {loans.language_model}" * bool((loans.of_gaps == editions).any())
        counts = (int(np.count_nonzero(marks)) for marks in (result.marks, result.marks * is_given))
        return Making(model, size, result.checked * size, *counts)


def colophon(makings: Sequence[Making], *, simplified: bool) -> tuple[str, str]:
    """Return it in Chinese and in English."""
    models = ", ".join(sorted({making.model for making in makings} - {""}))
    checked = _share(sum(m.checked for m in makings), sum(m.characters for m in makings))
    by_machine, model, from_others, proofread = _CHINESE[simplified]
    chinese = [f"{by_machine}（crfseg {VERSION}{models and f'，{model} {models}'}）"]
    english = [f"{OPENING} {VERSION}{models and f' and the model {models}'}"]
    if given := sum(making.given for making in makings):
        share = _share(given, sum(making.marks for making in makings))
        chinese.append(from_others.format(share))
        english.append(f"{share} of the marks are from the source or another edition")
    chinese.append(proofread.format(checked))
    english.append(f"{checked} of the text has been checked by a person")
    return "。".join(chinese) + "。", ". ".join(english) + "."


def _share(part: float, whole: float) -> str:
    """Rounded down, so that only all of it is 100%."""
    return f"{int(100 * part / max(whole, 1) + 1e-6)}%"
