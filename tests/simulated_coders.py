"""Made-up coders of passages whose true agreement is known, for the tests and the benchmarks."""

from random import Random

from earwitness.domain.passages.passage import Passage
from earwitness.domain.passages.text_shape import TextShape
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.rating.values import cell_text

CODES = {"common": 0.2, "rare": 0.03}  # the share of sentences that truly have each
_SENTENCES = 20
_WORDS = 10  # in a sentence, each of one letter
_SHAPE = TextShape.of({1: " ".join("w" * _SENTENCES * _WORDS)}).written()


def rows(random, interviews, items=1, judge_slips=None, slips=0.2):
    """Two people, and perhaps a judge, who miss or invent passages, and whose passages end a little apart.

    Interviews differ in how often each code comes up and in how hard they are, so their items are not independent.
    """
    found = []
    for interview in range(interviews):
        commonness = {code: share * random.gammavariate(2, 0.5) for code, share in CODES.items()}
        hardness = random.uniform(0.3, 1.7)
        for item in range(items):
            truth = {(at, code) for at in range(_SENTENCES) for code in CODES if random.random() < commonness[code]}
            for rater, own_slips in {"Ana": slips, "Ben": slips, "Judge": judge_slips}.items():
                if own_slips is not None:
                    value = cell_text(_marked(Random(random.random()), truth, own_slips * hardness))
                    row = RatingRow(f"{interview}-{item}", rater, value, "codes", transcript=str(interview))
                    kind = "judge" if rater == "Judge" else ""
                    found.append(row._replace(level="passages", text_shape=_SHAPE, rater_kind=kind))
    return found


def _marked(random, truth, slips):
    passages = []
    for at in range(_SENTENCES):
        for code, share in CODES.items():
            if random.random() < (1 - slips if (at, code) in truth else slips * share / 2):
                first = at * _WORDS + random.choice((0, 0, 2))
                last = (at + 1) * _WORDS - random.choice((1, 1, 3))
                passages.append(Passage(1, 2 * first, 2 * last + 1, code))
    return tuple(passages)
