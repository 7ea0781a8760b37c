"""How reading asks a model about a page, without calling it.

A reading is a generator. It yields the passages that it wants judged, and is sent the probability
of a break in each of their gaps. So the questions of many texts go to the model as one batch.

It yields None to let the others catch up. A step is many small calls, which are far quicker when
each text takes it in turn, while its code is in the processor's cache.
"""

from collections.abc import Callable, Generator, Sequence
from typing import Any

import numpy as np

from ...plumbing.arrays import Array, to_bounds
from ...text.passages import Passages

type Asking[T] = Generator[Passages | None, Array, T]
# From passages, to the probability of a break in each gap.
type Judge = Callable[[Passages], Array]

_BATCH = 1 << 16  # characters at a time, which bounds the memory


def answered[T](readings: Sequence[Asking[T]], judge: Judge) -> list[T]:
    """Run the readings side by side to their ends, and return what each gives."""
    results: dict[int, T] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(readings)))
    questions: dict[int, Passages] = {}
    while True:
        pausing: dict[int, Any] = {}
        for number, answer in answers.items():
            try:
                if (question := readings[number].send(answer)) is None:
                    pausing[number] = None
                else:
                    questions[number] = question
            except StopIteration as end:
                results[number] = end.value
        if answers := pausing:
            continue
        if not questions:
            return [results[number] for number in range(len(readings))]
        asked = list(questions.values())
        chances = np.concatenate([judge(part) for part in Passages.join(asked).chunks(_BATCH)])
        cuts = to_bounds([passages.size for passages in asked])[1:-1]
        answers, questions = dict(zip(questions, np.split(chances, cuts), strict=True)), {}
