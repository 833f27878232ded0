"""Finding the texts nearest to a question, by cosine."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from scipy import sparse

from earwitness.domain.simulation.simulation import Model
from earwitness.domain.words import tokens
from earwitness.llm.model_client import CallFailedError, ModelClient
from earwitness.stats.ratings import Floats, table


class Index(Protocol):
    async def similarities(self, questions: Sequence[str]) -> Floats:
        """Questions by texts, as one matrix product."""
        ...


class Lexical:
    """TF-IDF: a word's count times 1 + ln((1 + texts) / (1 + texts that hold it))."""

    def __init__(self, texts: Sequence[str]) -> None:
        counted = list(map(_counted, texts))
        holding = Counter(word for counts in counted for word in counts)
        self._columns = {word: column for column, word in enumerate(holding)}
        self._weights = np.array([1 + math.log((1 + len(texts)) / (1 + n)) for n in holding.values()])
        self._matrix = self._vectors(counted)

    async def similarities(self, questions: Sequence[str]) -> Floats:
        return np.asarray((self._vectors(list(map(_counted, questions))) @ self._matrix.T).toarray())

    def _vectors(self, counted: Sequence[Counter[str]]) -> sparse.csr_array:
        cells = [
            (row, self._columns[w], n)
            for row, counts in enumerate(counted)
            for w, n in counts.items()
            if w in self._columns
        ]
        rows, columns, counts = np.array(cells, dtype=np.int64).reshape(-1, 3).T
        values = counts * self._weights[columns]
        lengths = np.sqrt(np.bincount(rows, values**2, len(counted)))
        return table(rows, columns, values / lengths[rows], (len(counted), len(self._columns)))


def _counted(text: str) -> Counter[str]:
    return Counter(tokens(text))


class Embedded:
    def __init__(self, texts: Sequence[str], board: ModelClient, model: Model) -> None:
        self._texts = texts
        self._board = board
        self._model = model
        self._matrix: Floats | None = None

    async def similarities(self, questions: Sequence[str]) -> Floats:
        if self._matrix is None:
            self._matrix = await self._vectors(self._texts)
        return np.asarray(await self._vectors(questions, self._matrix.shape[1]) @ self._matrix.T)

    async def _vectors(self, texts: Sequence[str], width: int = 0) -> Floats:
        vectors = [np.frombuffer(each, "<f4") for each in await self._board.embed(self._model, texts)]
        if {len(vector) for vector in vectors} != {width or len(vectors[0])}:
            raise CallFailedError(f"{self._model} gives embeddings of another length than it did before.")
        return _unit(np.array(vectors, dtype=float))


def index_of(texts: Sequence[str], board: ModelClient, embedder: Model | None) -> Index:
    return Embedded(texts, board, embedder) if embedder else Lexical(texts)


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths, lengths, 1))


def nearest(similarities: Floats, count: int) -> list[int]:
    """Nearest first. Of equal scores, the earlier text wins."""
    places: list[int] = np.argsort(-similarities.round(12), kind="stable")[:count].tolist()
    return places
