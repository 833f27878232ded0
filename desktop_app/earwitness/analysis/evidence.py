"""How much of each group's text people marked with each code."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from earwitness.analysis.grouping import Names, names_in, pairs_of
from earwitness.domain.agreement.comparison import Tested
from earwitness.domain.passages.codebook import Codebook
from earwitness.domain.passages.evidence import CodeEvidence, Evidence, GroupSize, ShareGap
from earwitness.domain.passages.passage import Passage, read_passages
from earwitness.domain.passages.text_shape import TextShape
from earwitness.domain.progress import Progress
from earwitness.domain.rating.blind_answers import is_spoiled
from earwitness.domain.rating.columns import parts, where
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Drawn
from earwitness.stats.group_gap import Cells, gap
from earwitness.stats.ratings import Floats
from earwitness.stats.sign_flip import holm
from earwitness.stats.skewed_share import mean_share
from earwitness.stats.two_samples import compare


class Coded(NamedTuple):
    """One person's counted answer to one item."""

    item: str
    interview: str
    group: str  # blank if it has none
    rater: str
    shape: TextShape
    passages: tuple[Passage, ...]
    is_blind: bool

    @property
    def words(self) -> int:
        """The number of words that could be marked."""
        return sum(len(turn.starts) for turn in self.shape.turns.values())


def counted(table: RatingsTable, criterion: Criterion, groups: Names, without: str = "") -> list[Coded]:
    """Returns people's counted answers on the study's sample, but for those of the rater `without`."""
    answers = table.answers
    keep = table.counts & where(answers["criterion"], criterion.name.__eq__)
    keep &= where(answers["rater_kind"], lambda kind: kind != RaterKind.JUDGE) & ~where(
        answers["rater"], without.__eq__
    )
    places = parts(answers["item"])[0][keep].tolist()
    columns = [answers[name][keep].tolist() for name in ("item", "rater", "text_shape", "value", "saw")]
    interviews = table.items["transcript"].tolist()
    drawn = table.items["drawn"].tolist()
    shape_of = cache(TextShape.read)
    found = []
    for at, item, rater, shape, value, saw in zip(places, *columns, strict=True):
        if drawn[at] not in (Drawn.CONTROL, Drawn.CORPUS):
            is_blind = not is_spoiled(saw, table.design.reveal or "") and not table.design.after_discussion
            passages = read_passages(value)
            found.append(Coded(item, interviews[at] or item, groups[at], rater, shape_of(shape), passages, is_blind))
    return found


def evidence(answers: Sequence[Coded], criterion: Criterion, field: str, progress: Progress) -> Evidence | None:
    """Compares the groups on each code. Returns None unless two groups have text that was coded."""
    coded = [each for each in answers if each.group and each.words]
    names = names_in(np.array([each.group for each in coded], dtype=object))
    if len(names) < 2:
        return None
    codebook = criterion.codebook
    marked, proposed = _marked_words(coded, codebook)
    frame = pd.DataFrame([(each.group, each.interview, each.rater, each.words) for each in coded])
    frame.columns = ["group", "interview", "rater", "words"]
    shares = {}
    tests: dict[tuple[str, tuple[str, str]], tuple[Tested, int]] = {}
    for value, counts in marked.items():
        progress.check()
        cells = frame.assign(marked=counts).groupby(["group", "interview", "rater"], as_index=False).sum()
        cells["share"] = cells["marked"] / cells["words"]
        means = cells.groupby(["group", "interview"])["share"].mean()
        samples = {name: means[name].to_numpy() for name in names}
        shares[value] = {name: mean_share(samples[name]) for name in names}
        for pair in pairs_of(names):
            tests[value, pair] = _tested(cells, pair, samples)

    p_values = {place: test.p for place, (test, _) in tests.items() if test.p is not None}
    adjusted = dict(zip(p_values, holm(list(p_values.values())), strict=True))
    codes = []
    for code in codebook.outline:
        value = str(code.value)
        if value in marked:
            gaps = {}
            for pair in pairs_of(names):
                test, raters = tests[value, pair]
                gaps[pair] = ShareGap(test.estimate, raters, adjusted.get((value, pair)))
            codes.append(CodeEvidence(value, code.label, shares[value], gaps))
    return Evidence(
        criterion.name,
        criterion.label,
        field,
        groups={name: _size([each for each in coded if each.group == name]) for name in names},
        raters=len({each.rater for each in coded}),
        codes=tuple(codes),
        unused=tuple(code.label for code in codebook.outline if str(code.value) not in marked),
        proposed=proposed,
        ungrouped=len({each.item for each in answers if not each.group}),
        after_discussion=sum(not each.is_blind for each in coded),
    )


def _marked_words(coded: Sequence[Coded], codebook: Codebook) -> tuple[dict[str, Floats], int]:
    """Returns how many words each answer marked, by code, and the number of passages with an open proposal."""
    found: dict[str, Floats] = defaultdict(lambda: np.zeros(len(coded)))
    proposed = 0
    for at, answer in enumerate(coded):
        words: dict[tuple[str, int], set[int]] = defaultdict(set)
        for passage in answer.passages:
            code = codebook.find(passage.code)
            if code is None:
                proposed += 1
            elif own := answer.shape.turns[passage.turn].words_in(passage.start, passage.end):
                for value in filter(None, (str(code.value), code.parent)):
                    words[value, passage.turn].update(own)
        for (value, _), numbers in words.items():
            found[value][at] += len(numbers)
    return found, proposed


def _tested(cells: pd.DataFrame, pair: tuple[str, str], samples: Mapping[str, Floats]) -> tuple[Tested, int]:
    """Tests a gap as that between groups' ratings is tested, and returns the number of raters behind it too."""
    first, second = pair
    own = cells[cells["group"].isin(pair)]
    rater = pd.factorize(own["rater"])[0]
    interview = pd.factorize(own["interview"])[0]
    found = gap(Cells(rater, interview, (own["group"] == first).to_numpy(), own["share"].to_numpy()))
    why_not = compare(samples[first], samples[second], None).estimate.no_interval
    return replace(found, no_interval=found.no_interval or why_not).tested(None), found.raters


def _size(coded: Sequence[Coded]) -> GroupSize:
    words = {each.item: each.words for each in coded}
    return GroupSize(len({each.interview for each in coded}), len(words), sum(words.values()))
