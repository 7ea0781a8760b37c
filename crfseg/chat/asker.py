"""Putting the questions of one run, several at a time, and keeping count of what comes of them."""

import sys
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from ..plumbing.progress import progress_bar
from . import cache
from .server import Server, ServerError

_MOST_ASKS = 2
_FIRST_FEW = 6  # a server that is not there should not take the whole book to show it

# From a question and an answer to what is made of it, or None if the answer is of no use.
type Reading[T] = Callable[[str, str], T | None]


class Outcome[T](NamedTuple):
    said: T | None
    why_not: str = ""
    is_answered: bool = True  # if not, a later run may do better


class Asker:
    def __init__(self, model: str, url: str, jobs: int) -> None:
        self.model, self.server, self._jobs = model, Server(model, url), jobs
        self.is_shown = False  # whether it says on standard error what it sends, and how far it is
        self._is_announced = self._has_had_answers = False
        self._causes = Counter[str]()  # why pieces were not followed; "" for those that were

    def __repr__(self) -> str:
        return f"<Asker {self.model}>"

    def unsent(self, questions: Iterable[str]) -> int:
        """Return how many of their characters have no answer in the cache."""
        new = (text for text in set(questions) if not cache.recall(self.model, text))
        return sum(len(text) - text.count("\n") for text in new)

    def announce(self, characters: int) -> None:
        """Say, once in a run, how much will be sent."""
        if self.is_shown and not self._is_announced:
            where = f"{self.model} at {self.server.url}"
            print(f"sending {characters:,} characters to {where}", file=sys.stderr)
        self._is_announced = True

    def ask[T](self, questions: Collection[str], read: Reading[T]) -> dict[str, Outcome[T]]:
        """The questions are distinct."""
        self.announce(self.unsent(questions))
        outcomes, pool = list[Outcome[T]](), ThreadPoolExecutor(self._jobs)
        try:
            with progress_bar("asking", len(questions), " pieces", shown=self.is_shown) as advance:
                for outcome in pool.map(partial(self._ask, read), questions):
                    outcomes.append(outcome)
                    advance(1)
                    self._has_had_answers |= outcome.is_answered
                    if not self._has_had_answers and len(outcomes) in (len(questions), _FIRST_FEW):
                        cause = f"the last {outcome.why_not}"
                        raise ServerError(f"{self.server.url} answered no piece: {cause}")
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return dict(zip(questions, outcomes, strict=True))

    def count(self, outcomes: Iterable[Outcome]) -> None:
        self._causes.update(outcome.why_not for outcome in outcomes)

    def report(self) -> str:
        """Say how many pieces keep the network's marks, and why."""
        causes = self._causes.copy()  # a desk may be counting in another thread
        followed = f"{causes['']:,} of {causes.total():,} pieces"
        why = ", ".join(f"{n:,} {cause}" for cause, n in causes.most_common() if cause)
        others = why and f"; the others keep the network's marks: {why}"
        return f"{self.model} was followed in {followed}{others}"

    def conclude(self) -> None:
        """Show the report, or else warn with it if any piece fell back."""
        if self.is_shown:
            print(self.report(), file=sys.stderr)
        elif any(self._causes):
            warnings.warn(self.report(), stacklevel=4)

    def _ask[T](self, read: Reading[T], question: str) -> Outcome[T]:
        replies = cache.recall(self.model, question)
        for number in range(_MOST_ASKS):
            if number == len(replies):
                if (reply := self.server.ask(question)).failure:
                    return Outcome(None, reply.failure, is_answered=False)
                replies.append(reply)
                cache.remember(self.model, question, replies)
            reply = replies[number]
            if not reply.is_cut_short and (said := read(question, reply.text)):
                return Outcome(said)
        return Outcome(
            None, "were cut short" if reply.is_cut_short else "came back without the text"
        )
