"""Finding the texts nearest to a question, by cosine."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Protocol

import numpy as np

from earwitness.domain.simulation import Model
from earwitness.domain.words import UNSPACED
from earwitness.llm.switchboard import CallFailedError, Switchboard
from earwitness.stats.ratings import Floats, table

_WORD = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\w)+")


class Index(Protocol):
    async def similarities(self, question: str) -> Floats: ...


class Lexical:
    """TF-IDF: a word's count times 1 + ln((1 + texts) / (1 + texts that hold it))."""

    def __init__(self, texts: Sequence[str]) -> None:
        counted = [Counter(_WORD.findall(text.casefold())) for text in texts]
        holding = Counter(word for counts in counted for word in counts)
        self._columns = {word: column for column, word in enumerate(holding)}
        self._weights = np.array([1 + math.log((1 + len(texts)) / (1 + n)) for n in holding.values()])
        cells = [(row, self._columns[word], n) for row, counts in enumerate(counted) for word, n in counts.items()]
        rows, columns, counts = np.array(cells, dtype=np.int64).reshape(-1, 3).T
        values = counts * self._weights[columns]
        lengths = np.sqrt(np.bincount(rows, values**2, len(texts)))
        self._matrix = table(rows, columns, values / lengths[rows], (len(texts), len(holding)))

    async def similarities(self, question: str) -> Floats:
        known = [self._columns[word] for word in _WORD.findall(question.casefold()) if word in self._columns]
        asked = np.bincount(np.array(known, dtype=np.int64), minlength=len(self._columns)) * self._weights
        return np.asarray(self._matrix @ _unit(asked))


class Embedded:
    def __init__(self, texts: Sequence[str], board: Switchboard, model: Model) -> None:
        self._texts, self._board, self._model = texts, board, model
        self._matrix: Floats | None = None

    async def similarities(self, question: str) -> Floats:
        if self._matrix is None:
            self._matrix = await self._vectors(self._texts)
        (asked,) = await self._vectors([question], self._matrix.shape[1])
        return np.asarray(self._matrix @ asked)

    async def _vectors(self, texts: Sequence[str], width: int = 0) -> Floats:
        vectors = [np.frombuffer(each, "<f4") for each in await self._board.embed(self._model, texts)]
        if {len(vector) for vector in vectors} != {width or len(vectors[0])}:
            raise CallFailedError(f"{self._model} gives embeddings of another length than it did before.")
        return _unit(np.array(vectors, dtype=float))


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths, lengths, 1))


def nearest(similarities: Floats, count: int, sigma: float, random: Random) -> list[int]:
    """Nearest first, after Gaussian noise on every score. Of equal scores, the earlier text wins."""
    noise = [random.gauss(0, sigma) for _ in similarities] if sigma else 0
    return [int(place) for place in np.argsort(-(similarities + np.array(noise)), kind="stable")[:count]]
