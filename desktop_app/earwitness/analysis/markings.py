"""The passages in a ratings table, as the sets of words and characters that the statistics compare."""

from collections import defaultdict
from functools import cache
from itertools import accumulate

import numpy as np

from earwitness.analysis.criterion_answers import CriterionAnswers
from earwitness.analysis.people import People
from earwitness.domain.errors import InputError
from earwitness.domain.passages.passage import Passage, joined, read_passages
from earwitness.domain.passages.text_shape import TextShape
from earwitness.domain.rating.columns import texts_of
from earwitness.domain.rating.long_frame import error_at
from earwitness.domain.words import listed, quoted
from earwitness.stats.passages import Coded, Marking, run_of


class _Text:
    """An item's codable turns, laid end to end."""

    def __init__(self, shape: TextShape) -> None:
        self.shape = shape
        *words_before, self.words = accumulate((len(turn.starts) for turn in shape.turns.values()), initial=0)
        *characters_before, self.characters = accumulate((turn.length for turn in shape.turns.values()), initial=0)
        self.words_before = dict(zip(shape.turns, words_before, strict=True))
        self.characters_before = dict(zip(shape.turns, characters_before, strict=True))


class Markings:
    """One criterion's counted answers. Raises `InputError`, with the row, for one that is not passages in its text."""

    def __init__(self, answers: CriterionAnswers) -> None:
        self._declared = answers.measured.scale
        self._passages: dict[int, tuple[Passage, ...]] = {}  # by an answer's code
        self._texts: dict[int, _Text] = {}  # by unit
        self._read(answers)
        used = {passage.code for own in self._passages.values() for passage in own if not passage.proposal}
        codes = list(self._declared or sorted(used))
        self.labels = [answers.measured.labels.get(code, code) for code in codes]
        self._numbers = {code: number for number, code in enumerate(codes)}
        self.has_text = all(unit in self._texts for unit in answers.people.units.index)

    def _read(self, answers: CriterionAnswers) -> None:
        rows = answers.rows
        text_of = cache(lambda cell: _Text(TextShape.read(cell)))
        units = rows["unit"].tolist()
        at = 0
        try:
            for at, cell in enumerate(texts_of(rows["text_shape"])):
                if cell and self._texts.setdefault(units[at], text_of(cell)) is not text_of(cell):
                    raise InputError("its text_shape differs from that of an earlier row on the same item.")
            for at, code in enumerate(rows["code"].tolist()):
                if code >= 0 and code not in self._passages:
                    self._passages[code] = self._checked(read_passages(answers.coding.answers[code][0]))
                if code >= 0 and units[at] in self._texts:
                    self._texts[units[at]].shape.check(self._passages[code])
        except InputError as error:
            raise error_at(rows, at, error.cause) from None

    def _checked(self, passages: tuple[Passage, ...]) -> tuple[Passage, ...]:
        for code in {passage.code for passage in passages if not passage.proposal}:
            if self._declared and code not in self._declared:
                raise InputError(f"{quoted(code)} is not one of the codes, which are {listed(self._declared)}.")
        return passages

    def passages(self, answer: int) -> tuple[Passage, ...]:
        """Returns the passages of the answer with this code."""
        return self._passages[answer]

    def marking(self, unit: int, answer: int) -> Marking:
        """Returns what the answer with this code marks in a unit. Proposed codes are left out."""
        text = self._texts[unit]
        words: dict[int, int] = defaultdict(int)
        characters: dict[int, int] = defaultdict(int)
        passages = defaultdict(list)
        for passage in joined(each for each in self._passages[answer] if not each.proposal):
            code = self._numbers[passage.code]
            characters[code] |= run_of(passage.start, passage.end) << text.characters_before[passage.turn]
            if own := text.shape.turns[passage.turn].words_in(passage.start, passage.end):
                passages[code].append(run_of(own.start, own.stop) << text.words_before[passage.turn])
                words[code] |= passages[code][-1]
        return Marking(dict(words), dict(characters), dict(passages))

    def coded(self, raters: People) -> list[Coded]:
        """Returns each unit that these raters answered, in their order, with what each marked."""
        ratings = raters.ratings
        units = raters.units.index.tolist()
        marked: list[dict[int, Marking]] = [{} for _ in units]
        for at, rater, answer in np.column_stack([ratings.unit, ratings.rater, ratings.code]).tolist():
            marked[at][rater] = self.marking(units[at], answer)
        texts = [self._texts[unit] for unit in units]
        return [Coded(text.words, text.characters, own) for text, own in zip(texts, marked, strict=True)]
