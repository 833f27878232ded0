"""The coded passages that go out with a dataset, moved to where their words are in its current text."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from earwitness.domain.passages.passage import in_order
from earwitness.domain.passages.shifting import changes_between, shifted
from earwitness.domain.progress import Progress
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.study import Unit
from earwitness.domain.transcripts.transcript import Transcript, Turn
from earwitness.domain.words import listed, plural, quoted, tokens
from earwitness.formats.passages.coded_project import CodedAnswer, CodedProject, CodedTranscript
from earwitness.store.studies import studies
from earwitness.store.transcripts import transcripts
from earwitness.workflows.datasets.selection import Names, Selection
from earwitness.workflows.passages import going_out, marked
from earwitness.workflows.passages.rewording import reword
from earwitness.workflows.project import Project
from earwitness.workflows.studies import item_fields
from earwitness.workflows.studies.studies import all_studies

_TOLD = {
    "lost": ("passage", "Left out, having no certain place in the corrected text"),
    "changed": ("passage", "On other words than were coded, since the text was masked, corrected or replaced"),
    "memos": ("memo", "Left out, since they could name someone"),
    "quoting": ("memo", "On text that has since been corrected, which they may quote as it was"),
}


def coded_release(
    project: Project, planned: Selection, written: Sequence[Transcript], names: Names, progress: Progress
) -> CodedProject:
    """Returns a release with every study's passages on it. `written` has a transcript for each that was chosen."""
    db = project.db
    places = {(each.summary.dataset, each.summary.id): at for at, each in enumerate(planned.chosen)}
    coding = []
    of_pairs = []
    for study in all_studies(project):
        if not marked.passage_criteria(study) or study.plan.kind.has_prepared_items:
            continue
        sources = item_fields.with_sides_apart(studies.sources(db, study.id))
        if any((each.dataset, each.transcript) in places for each in sources.values()):
            if study.plan.unit is Unit.PAIR:
                of_pairs.append(quoted(names.key.text(study.name)))
            else:
                coding.append(study)
    coded = CodedProject(names.key.name(planned.dataset.name), description=project.notice)
    if of_pairs:
        coded.warnings.append(f"Left out: the passages marked on pairs, in {listed(of_pairs)}.")
    answers: dict[int, list[CodedAnswer]] = defaultdict(list)
    stretches = defaultdict(set)
    counts = Counter[str]()
    for study in coding:
        prefix = f"{names.key.text(study.name)}: " if len(coding) > 1 else ""
        codings = going_out.codings_of(project, study, names.rater, progress, prefix)
        coded.criteria += codings.criteria
        coded.warnings += codings.warnings
        for item, source in codings.sources.items():
            progress.check()
            at = places.get((source.dataset, source.transcript))
            if at is None or source.revision is None:
                continue
            numbers = _numbers_now(transcripts.turns(db, source.revision), written[at].turns, source)
            own = _carried(project, item, codings.answers[item], numbers, written[at].turns, counts)
            if numbers:
                stretches[at].add((min(numbers.values()), max(numbers.values())))
            memos = sum(bool(passage.memo) for answer in own for passage in answer.passages)
            if planned.options.anonymous:
                counts["memos"] += memos
                own = [each._replace(passages=in_order(replace(p, memo="") for p in each.passages)) for each in own]
            elif source.revision != planned.chosen[at].summary.revision:
                counts["quoting"] += memos
            answers[at] += own
    for at, transcript in enumerate(written):
        coded.transcripts.append(CodedTranscript(transcript, answers[at], sorted(stretches[at])))
    for kind, (noun, what) in _TOLD.items():
        if counts[kind]:
            coded.warnings.append(f"{what}: {plural(counts[kind], noun)}.")
    return reword(coded, names.key.text)


def _numbers_now(then: Sequence[Turn], now: Sequence[Turn], source: ItemSource) -> dict[int, int]:
    """Returns the number that each of an item's turns has today. One that was split, joined or deleted has none."""
    matcher = SequenceMatcher(None, [turn.text for turn in then], [turn.text for turn in now], autojunk=False)
    numbers = {}
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        if end - start != new_end - new_start:
            continue
        for old, new in zip(range(start, end), range(new_start, new_end), strict=True):
            if source.first_turn <= old + 1 <= source.last_turn and _is_same_turn(then[old], now[new]):
                numbers[old + 2 - source.first_turn] = new + 1
    return numbers


def _is_same_turn(old: Turn, new: Turn) -> bool:
    return old.role is new.role or tokens(old.text) == tokens(new.text)


def _carried(
    project: Project,
    item: str,
    answers: Sequence[CodedAnswer],
    numbers: Mapping[int, int],
    now: Sequence[Turn],
    counts: Counter[str],
) -> list[CodedAnswer]:
    """Moves an item's answers to the current turns. One that loses every passage must not become "nothing to mark"."""
    shown = studies.item(project.db, item).view.turns
    wanted = {passage.turn for answer in answers for passage in answer.passages} & numbers.keys()
    changes = {turn: changes_between(shown[turn - 1].text, now[numbers[turn] - 1].text) for turn in wanted}
    carried = []
    for answer in answers:
        moved = []
        for passage in answer.passages:
            new = shifted(passage, changes[passage.turn]) if passage.turn in numbers else None
            if new is None:
                counts["lost"] += answer.is_current_own
                continue
            moved.append(replace(new, turn=numbers[passage.turn]))
            was = shown[passage.turn - 1].text[passage.start : passage.end]
            is_changed = was != now[numbers[passage.turn] - 1].text[new.start : new.end]
            counts["changed"] += is_changed and answer.is_current_own
        if numbers and (moved or not answer.passages):
            first = min(numbers.values())
            carried.append(answer._replace(first_turn=first, last_turn=max(numbers.values()), passages=in_order(moved)))
    return carried
