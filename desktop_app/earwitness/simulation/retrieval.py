"""Finding the texts nearest to a question, by cosine."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Protocol

import numpy as np
from scipy import sparse

from earwitness.domain.simulation.simulation import Model
from earwitness.domain.words import tokens
from earwitness.llm.model_client import CallFailedError, ModelClient
from earwitness.stats.ratings import Floats, table


class Index(Protocol):
    async def similarities(self, questions: Sequence[str]) -> Floats:
        """Returns the cosine of each question (a row) with each text (a column), as one matrix product."""
        ...


class Lexical:
    """TF-IDF: a word's count times 1 + ln((1 + texts) / (1 + texts that hold it))."""

    def __init__(self, texts: Sequence[str]) -> None:
        counted = list(map(_counted, texts))
        holding = Counter(chain.from_iterable(counted))
        self._columns = {word: column for column, word in enumerate(holding)}
        self._weights = np.array([1 + math.log((1 + len(texts)) / (1 + n)) for n in holding.values()])
        self._matrix = self._vectors(counted)

    async def similarities(self, questions: Sequence[str]) -> Floats:
        """Returns the cosine of each question with each text, by the words that they share."""
        return np.asarray((self._vectors(list(map(_counted, questions))) @ self._matrix.T).toarray())

    def _vectors(self, counted: Sequence[Counter[str]]) -> sparse.csr_array:
        cells = []
        for row, words in enumerate(counted):
            cells += [(row, self._columns[word], n) for word, n in words.items() if word in self._columns]
        rows, columns, counts = np.array(cells, dtype=np.int64).reshape(-1, 3).T
        values = counts * self._weights[columns]
        lengths = np.sqrt(np.bincount(rows, values**2, len(counted)))
        return table(rows, columns, values / lengths[rows], (len(counted), len(self._columns)))


def _counted(text: str) -> Counter[str]:
    return Counter(tokens(text))


class Embedded:
    """Compares a model's embeddings. Those of the texts are fetched at the first question."""

    def __init__(self, texts: Sequence[str], client: ModelClient, model: Model) -> None:
        self._texts = texts
        self._client = client
        self._model = model
        self._matrix: Floats | None = None

    async def similarities(self, questions: Sequence[str]) -> Floats:
        """Returns the cosine of each question's embedding with each text's."""
        if self._matrix is None:
            self._matrix = await self._vectors(self._texts)
        return np.asarray(await self._vectors(questions, self._matrix.shape[1]) @ self._matrix.T)

    async def _vectors(self, texts: Sequence[str], width: int = 0) -> Floats:
        vectors = [np.frombuffer(each, "<f4") for each in await self._client.embed(self._model, texts)]
        if {len(vector) for vector in vectors} != {width or len(vectors[0])}:
            raise CallFailedError(f"{self._model} gives embeddings of another length than it did before.")
        return _unit(np.array(vectors, dtype=float))


def index_of(texts: Sequence[str], client: ModelClient, embedder: Model | None) -> Index:
    """Returns an index of the texts: by embeddings if there is a model for them, and otherwise by words."""
    return Embedded(texts, client, embedder) if embedder else Lexical(texts)


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths, lengths, 1))


def nearest(similarities: Floats, count: int) -> list[int]:
    """Returns the places of the nearest texts, the nearest first. Of equal scores, the earlier text wins."""
    places: list[int] = np.argsort(-similarities.round(12), kind="stable")[:count].tolist()
    return places
