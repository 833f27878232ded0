"""A study's current answers to one criterion, each as passages, whatever its scale."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from earwitness.domain.pairs.both_orders import holds_orders
from earwitness.domain.passages.passage import Passage
from earwitness.domain.passages.retrieved import Code
from earwitness.domain.progress import Progress
from earwitness.domain.rating.rating import RaterKind, Slot, undisputed
from earwitness.domain.rating.values import Value, cell_text, chosen_in
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Study
from earwitness.domain.words import name_key
from earwitness.store.rating import raters, ratings
from earwitness.workflows.passages import adjudicating, marked
from earwitness.workflows.project import Project
from earwitness.workflows.team import labels

ALL_OF_IT = -1  # the end of a passage that covers whatever was rated
# The space sets these apart from the values of options.
_NOT_APPLICABLE = Code(" not applicable", "Not applicable")
_NONE_CHOSEN = Code(" none", "None of these")
_WRITTEN = Code(" written", "Written answer")


class Given(NamedTuple):
    """One rater's answer to one question."""

    item: str
    facet: str
    rater: str
    is_judge: bool
    passages: Sequence[Passage]


def of_raters(project: Project, study: Study, criterion: Criterion) -> Iterator[Given]:
    """Yields everyone's latest answers, and each judge's first run. Those in conflict are left out."""
    if criterion.marks_passages:
        for each in marked.current(project, study, criterion):
            yield Given(each.item, each.facet, each.rater.name, each.rater.kind is RaterKind.JUDGE, each.passages)
        return
    who = {rater.id: rater for rater in raters.all_raters(project.db)}
    histories = defaultdict(list)
    for rating in ratings.of_criterion(project.db, study.id, criterion.name):
        if rating.slot.repeat == 1 and not holds_orders(study.rubric, rating.slot):
            histories[rating.item, rating.rater].append(rating)
    for (item, rater), history in histories.items():
        for slot, answer in undisputed(history).items():
            if answer.settles:
                passages = _as_passages(criterion, slot, answer.value, answer.note)
                yield Given(item, slot.facet, who[rater].name, who[rater].kind is RaterKind.JUDGE, passages)


def final(project: Project, study: Study, criterion: Criterion, name: str, progress: Progress) -> Iterator[Given]:
    """Yields the final passages or labels, as the answers of a rater with this name."""
    if not criterion.marks_passages:
        for label in labels.of(project, study, progress):
            if label.slot.criterion == criterion.name and label.value is not None:
                yield Given(label.item, label.slot.facet, name, False, _as_passages(criterion, label.slot, label.value))
        return
    for coded in adjudicating.codings(project, study, criterion, progress):
        noted = []
        for person, own in coded.people.items():
            noted += [(passage, f"{own[passage]} ({person})") for passage in coded.kept(list(own)) if own[passage]]
        passages = []
        for kept in coded.final():
            memos = [memo for passage, memo in noted if passage.code == kept.code and passage.overlaps(kept)]
            passages.append(Passage(kept.turn, kept.start, kept.end, kept.code, " / ".join(memos)))
        yield Given(coded.item, coded.facet, name, False, passages)


def _as_passages(criterion: Criterion, slot: Slot, value: Value | None, note: str = "") -> list[Passage]:
    if value is None:
        chosen = [_NOT_APPLICABLE.value]
    elif criterion.answer_scale.is_free_text:
        return [Passage(slot.turn, 0, ALL_OF_IT, _WRITTEN.value, str(value))] if value else []
    else:
        chosen = [cell_text(point) for point in chosen_in(value)] or [_NONE_CHOSEN.value]
    return [Passage(slot.turn, 0, ALL_OF_IT, code, note) for code in chosen]


def in_one_spelling(given: Sequence[Given], known: Sequence[Code]) -> list[Given]:
    """Makes one proposal of those whose names differ only in case or spacing, spelt as a known one or the first."""
    spellings = {name_key(code.value): code.value for code in known}
    found = []
    for each in given:
        passages = []
        for passage in each.passages:
            spelling = spellings.setdefault(name_key(passage.code), passage.code) if passage.proposal else passage.code
            passages.append(passage if spelling == passage.code else replace(passage, code=spelling))
        found.append(each._replace(passages=passages))
    return found


def codes_of(criterion: Criterion, used: set[str]) -> list[Code]:
    """Lists a criterion's codes or options, and after them whatever else is among those `used`."""
    options = criterion.codebook.outline if criterion.marks_passages else criterion.options
    found = [Code(cell_text(option.value), option.label, option.anchor, option.parent) for option in options]
    others = used - {code.value for code in found}
    if criterion.marks_passages:
        return found + [Code(value, criterion.codebook.label_of(value)) for value in sorted(others)]
    possible = [Code(cell_text(point), cell_text(point)) for point in criterion.points]
    return found + [code for code in (*possible, _NONE_CHOSEN, _WRITTEN, _NOT_APPLICABLE) if code.value in others]
