"""Signs that ratings were misread, looked for in the answers themselves, whichever layout they came from.

Each reason's first sentence holds none of the file's own text, so that a report can repeat it.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from shlex import quote

import numpy as np
import pandas as pd

from earwitness.domain.agreement.results import UNNAMED
from earwitness.domain.doubt import Doubt, Rival
from earwitness.domain.rating.columns import Mask, distinct, parts, texts_of, where
from earwitness.domain.rating.long_frame import error_at
from earwitness.domain.rating.mapping import EVERY_CRITERION, NOT_RATED, Choices, TablesAre
from earwitness.domain.rating.rating_row import FREE_TEXT, PASSAGES, RowStatus
from earwitness.domain.rating.spellings import NOTHING, TICKS, strays
from earwitness.domain.rating.values import as_number, as_set
from earwitness.domain.words import listed, name_key, quoted
from earwitness.formats.ratings.cell_kinds import is_addresses, is_times
from earwitness.formats.ratings.layout import Layout
from earwitness.formats.ratings.layout_doubts import ways_to_meet
from earwitness.workflows.rating.value_mapping import setting_for, values_written

_REPEATED_SHARE = 0.05
_FEWEST_BESIDE = 5  # answers beside a 0, from which to tell what it means
_SHORT_SCALE = 10  # its highest point
_MOST_LABELS = 100  # More are free text, in which near twins are to be expected.


def doubts(
    written: pd.DataFrame, mapped: pd.DataFrame, layout: Layout, choices: Choices, needs_overlap: bool
) -> Iterator[Doubt]:
    """Yields what is doubtful in ratings as they were `written` and then `mapped`. An export of a study has nothing."""
    if not len(mapped) or where(mapped["rubric_version"], bool).all():
        return
    answers = mapped[where(mapped["status"], lambda status: status == RowStatus.ANSWERED)]
    answers = answers[where(answers["level"], lambda level: level != FREE_TEXT)]
    yield from _alike(answers, "rater", "Raters' names", distinct(answers["rater"]), choices)
    yield from _meetings(answers, layout, needs_overlap)
    answers = answers[where(answers["level"], lambda level: level != PASSAGES)]
    free = values_written(answers[~where(answers["scale"], bool)])
    # A value that was written with a label, as "0 - Not at all" is, is meant.
    settled = {*choices.labels, *set(distinct(answers["value"])).difference(distinct(written["value"]))}
    yield from _missing_codes(answers, free, choices, settled)
    yield from _strays(answers, free, choices)
    yield from _outliers(answers, free, choices)
    for name, counts in free.items():
        if is_times(list(counts)) or is_addresses(list(counts)):
            reason = (
                f"The answers look like dates, times or web addresses. They are those of {quoted(name or UNNAMED)}."
            )
            yield _at(answers, where(answers["criterion"], name.__eq__), reason)
    labels: set[str] = set()
    for counts in free.values():
        if len(counts) <= _MOST_LABELS:
            labels.update(value for value in counts if as_number(value) is None)
    yield from _alike(answers, "value", "Labels", sorted(labels), choices)
    yield from _blanks(written, mapped, choices)


def _at(frame: pd.DataFrame, is_meant: Mask, reason: str, *rivals: Rival) -> Doubt:
    """Returns a doubt at the first of the marked rows."""
    place = error_at(frame, int(is_meant.argmax()), "")
    return Doubt(place.file, place.place, reason, rivals)


def _alike(answers: pd.DataFrame, column: str, what: str, names: Iterable[str], choices: Choices) -> Iterator[Doubt]:
    """Doubts names that differ only by a stop, a stray code or the width of their letters."""
    by_letters: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        plain = "".join(c for c in unicodedata.normalize("NFKC", name) if unicodedata.category(c)[0] != "C")
        by_letters[name_key(plain).strip(" .,;:*_'\"")].setdefault(name_key(name), name)
    settled = {name_key(name) for name in choices.same}
    for letters, spellings in by_letters.items():
        if len(spellings) < 2 or not letters or settled & spellings.keys():
            continue
        usual, *others = sorted(spellings.values(), key=lambda name: -int(where(answers[column], name.__eq__).sum()))
        same = " ".join(f"--same {quote(f'{other}={usual}')}" for other in others)
        apart = " ".join(f"--same {quote(f'{other}={other}')}" for other in others)
        yield _at(
            answers,
            where(answers[column], others.__contains__),
            f"{what} that are nearly the same were kept apart. They are {listed(map(quoted, [usual, *others]))}.",
            Rival("They differ", apart, {"same": {other: other for other in others}}),
            Rival("They are the same", same, {"same": dict.fromkeys(others, usual)}),
        )


def _meetings(answers: pd.DataFrame, layout: Layout, needs_overlap: bool) -> Iterator[Doubt]:
    """Doubts a table in which raters answer the same item again and again, or no two of them meet on one."""
    questions = answers.groupby(["item", "criterion", "turn", "facet", "repeat"], observed=True, sort=False).ngroup()
    slots = pd.DataFrame({"question": questions.to_numpy(), "rater": answers["rater"].cat.codes.to_numpy()})
    # A pair may be answered once in each order, and a ranking needs no second rater.
    needs_overlap &= not (where(answers["left"], bool).any() or where(answers["orders"], bool).any())
    is_again = slots.assign(left=answers["left"].cat.codes.to_numpy()).duplicated().to_numpy() & ~where(
        answers["saw"], bool
    )
    if is_again.sum() > max(_REPEATED_SHARE * len(answers), 1):
        reason = (
            "Many answers are by a rater who has answered that item already, so it may take a further column to name "
            f"an item. There are {is_again.sum():,} of {len(answers):,}. Give each such column with --key."
        )
        by_file = Rival("Each sheet or file is a rater", "--tables-are raters", {"tables_are": TablesAre.RATERS})
        could_be = len(layout.tables) > 1 and layout.tables_are is not TablesAre.RATERS
        yield _at(answers, is_again, reason, *([by_file] if could_be else []))
    elif needs_overlap and len(answers) and not slots.drop_duplicates()["question"].duplicated().any():
        reason = "No item has answers from two raters. Check which columns name the item and the rater."
        yield _at(answers, where(answers["rater"], bool), reason, *ways_to_meet(layout))


def _missing_codes(
    answers: pd.DataFrame, free: Mapping[str, Counter[str]], choices: Choices, settled: set[str]
) -> Iterator[Doubt]:
    criteria = defaultdict(list)
    for name, counts in free.items():
        for code in _likely_missing(counts):
            if code not in settled:
                criteria[code].append(name)
    if "8" in set().union(*free.values()):  # Then the scales may well run to 9.
        criteria.pop("9", None)
    if "0" in criteria and _is_lowest_point(answers[where(answers["criterion"], criteria["0"].__contains__)]):
        del criteria["0"]
    for code, names in criteria.items():
        # A scale whose low points nobody chose has the same code. Questions of 0 or 1 do not.
        names += [name for name in free if name not in names and code in free[name] and _is_a_scale(free[name], code)]
        on = listed((quoted(name or UNNAMED) for name in names), limit=3)
        missing = {name or UNNAMED: (*(setting_for(name, choices.missing) or ()), code) for name in names}
        options = " ".join(f"--missing-of {quote(f'{name}=' + ','.join(codes))}" for name, codes in missing.items())
        yield _at(
            answers,
            where(answers["value"], code.__eq__) & where(answers["criterion"], names.__contains__),
            f"A value that often means no answer was counted as an answer. It is {quoted(code)}, in {on}.",
            Rival("It is an answer", f"--label {quote(code)}", {"labels": (code,)}),
            Rival(
                "It means no answer",
                f"--missing {quote(code)}" if len(names) == len(free) else options,
                {"missing": missing},
            ),
        )


def _strays(answers: pd.DataFrame, free: Mapping[str, Counter[str]], choices: Choices) -> Iterator[Doubt]:
    """Doubts the few numbers among a criterion's labels, or the few words among its two numbers."""
    for name, counts in free.items():
        odd = [value for value in strays(counts) if value not in choices.labels]
        if odd and setting_for(name, choices.levels) is None:
            reason = f"A value unlike the others was counted as one more label. It is {listed(map(quoted, odd))}."
            yield _stray_doubt(answers, name, odd, reason, choices)


def _outliers(answers: pd.DataFrame, free: Mapping[str, Counter[str]], choices: Choices) -> Iterator[Doubt]:
    """Doubts a few numbers far above a short scale, as a total or two keys struck at once would be."""
    for name, counts in free.items():
        numbers = {value: number for value in counts if (number := as_number(value)) is not None}
        usual = [number for number in numbers.values() if 0 <= number <= _SHORT_SCALE]
        far = [value for value, number in numbers.items() if number > 2 * max(usual, default=number) + 1]
        far = [value for value in far if value not in (*choices.labels, *_likely_missing(counts))]
        are_few = sum(counts[value] for value in far) * 30 <= counts.total()
        if far and are_few and len(usual) + len(far) == len(counts) and len(usual) <= _SHORT_SCALE + 1:
            reason = f"A number far above the others was counted as an answer. It is {listed(map(quoted, far))}."
            yield _stray_doubt(answers, name, far, reason, choices)


def _stray_doubt(answers: pd.DataFrame, name: str, values: list[str], reason: str, choices: Choices) -> Doubt:
    codes = (*(setting_for(name, choices.missing) or ()), *values)
    as_labels = " ".join(f"--label {quote(value)}" for value in values)
    as_missing = f"--missing-of {quote(f'{name or UNNAMED}=' + ','.join(codes))}"
    return _at(
        answers,
        where(answers["value"], values.__contains__) & where(answers["criterion"], name.__eq__),
        reason,
        Rival("It is an answer", as_labels, {"labels": tuple(values)}),
        Rival("It means no answer", as_missing, {"missing": {name or UNNAMED: codes}}),
    )


def _is_lowest_point(answers: pd.DataFrame) -> bool:
    """Whether, where one rater gave 0, the others mostly gave 1 or close to it. For no answer they would not."""
    codes, texts = parts(answers["value"])
    scores = np.array([as_number(text) for text in texts], dtype=float)[codes]
    question = answers.groupby(["item", "criterion", "turn"], observed=True, sort=False).ngroup().to_numpy()
    given = scores > 0
    beside = scores[given & np.isin(question, question[scores == 0])]
    if len(beside) < _FEWEST_BESIDE:
        return False
    shortfall = scores[given].mean() - beside.mean()
    return bool(shortfall > scores[given].std() * max(0.5, 3 / len(beside) ** 0.5))


def _is_a_scale(values: Iterable[str], code: str) -> bool:
    return all(isinstance(as_number(value), int) for value in values) and bool(set(values) - {code, "1"})


def _likely_missing(values: Iterable[str]) -> list[str]:
    numbers = {value: number for value in values if (number := as_number(value)) is not None}
    found = [value for value in values if value.casefold() in NOTHING or value in ("None", "?", "-")]
    scale = {number for number in numbers.values() if 1 <= number <= 7}
    if len(scale) > 2 and all(isinstance(number, int) for number in numbers.values()):
        odd = {value: number for value, number in numbers.items() if number not in scale}
        has_only_codes = set(odd.values()) <= {0, -1, -9, -99, -999, 9, 99, 999}
        # A scale may well start at 0, but seldom then ends at 5 or 7.
        if has_only_codes and not {0, -1} <= set(odd.values()):
            found += [value for value, number in odd.items() if number or max(scale) in (5, 7)]
    return found


def _blanks(written: pd.DataFrame, mapped: pd.DataFrame, choices: Choices) -> Iterator[Doubt]:
    """Doubts blanks beside ticks, which were taken as no, and beside sets or one label, which were not."""
    is_blank = ~where(written["value"], bool) & where(written["status"], lambda status: status == RowStatus.MISSING)
    blanks = Counter(texts_of(written["criterion"][is_blank]))
    values = values_written(written)
    has_sets = {name for name, counts in values_written(mapped).items() if any(as_set(v) is not None for v in counts)}
    unsure: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in blanks:
        given = {value.casefold() for value in values[name]}
        if setting_for(name, choices.blanks) is not None or name not in distinct(mapped["criterion"]):
            continue
        if len(given) == 1:
            unsure["0" if given == {"1"} else "no", "no" if given <= TICKS else "not rated"].append(name)
        elif name in has_sets and values[name].total() > blanks[name] / 2:  # With far more, few were sampled.
            unsure["[]", "not rated"].append(name)
    for (value, taken), names in unsure.items():
        meaning = "none of these" if value == "[]" else "no"
        keys = [EVERY_CRITERION] if len(names) == len(values) else [name or UNNAMED for name in names]
        rivals = [
            _blank_rival(f"A blank means {meaning}", keys, value),
            _blank_rival("It means not rated", keys, NOT_RATED),
        ]
        other = meaning if taken == "not rated" else "not rated"
        on = listed(quoted(name or UNNAMED) for name in names)
        reason = f"Blank cells were taken as {taken}, but could mean {other}. They are in {on}."
        yield _at(written, is_blank & where(written["criterion"], names.__contains__), reason, *rivals)


def _blank_rival(reading: str, criteria: list[str], value: str) -> Rival:
    options = " ".join(f"--blank-of {quote(f'{name}={value}')}" for name in criteria)
    if criteria == [EVERY_CRITERION]:
        options = f"--blank {quote(value)}"
    return Rival(reading, options, {"blanks": dict.fromkeys(criteria, value)})
