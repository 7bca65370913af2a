"""Cuts a small piece out of a graph of words, so that a long computation is proved a step at a time."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from taucheck.proofs.machine.words import DATA, ONES, Op, Value, Word


class Excerpts:
    """Pieces that differ only in the names of their inputs come out as the same objects."""

    def __init__(self) -> None:
        self._words: dict[tuple[Op, Any, Any, int], Word] = {}

    def take(
        self, roots: Iterable[Value], cut: Callable[[Word], Hashable | None] = lambda _: None
    ) -> tuple[tuple[Value, ...], dict[Word, Word]]:
        """Copies of the roots, and for each input of the copies a word that it stands for.

        A word to which `cut` gives a label becomes a free input, so what holds of the copies holds of the
        originals. Words with one label become one input: the caller must have proved them equal.
        """
        copies: dict[Word, Word] = {}
        inputs: dict[Hashable, Word] = {}
        origins: dict[Word, Word] = {}

        def copy(word: Any) -> Any:
            if not isinstance(word, Word):
                return word
            if word not in copies:
                label = cut(word) if word.op < Op.MUL else None
                label = word if label is None and word.op <= Op.ADDRESS else label
                if label is None:
                    copies[word] = self._word(word.op, copy(word.x), copy(word.y), word.may)
                else:
                    if label not in inputs:
                        inputs[label] = self._word(Op.INPUT, f"w{len(inputs)}", None, word.may & ONES)
                        origins[inputs[label]] = word
                    copies[word] = inputs[label]
            return copies[word]

        return tuple(map(copy, roots)), origins

    def _word(self, op: Op, x: Any, y: Any, may: int) -> Word:
        key = (op, x, y, may)
        if key not in self._words:
            self._words[key] = Word(op, x, y, may, 0, DATA, len(self._words), 0)
        return self._words[key]
