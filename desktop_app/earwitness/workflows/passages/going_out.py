"""A study's codings as they go out to another program."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from msgspec.structs import replace as changed

from earwitness.domain.datasets.identifiers import Field, Leftover
from earwitness.domain.passages.passage import in_order, passages_in
from earwitness.domain.progress import Progress
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import RatingRow, RowStatus
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Study
from earwitness.domain.words import listed, plural
from earwitness.formats.passages.coded_project import FINAL, CodedAnswer, CodedProject, Coder
from earwitness.store.studies import studies
from earwitness.workflows.datasets.deidentify import leftovers
from earwitness.workflows.datasets.deidentify.finding import ModelNames, Sought
from earwitness.workflows.passages import adjudicating, marked
from earwitness.workflows.project import Project, require_sound_ratings


@dataclass
class StudyCodings:
    sources: dict[str, ItemSource]  # by item
    criteria: list[Criterion] = field(default_factory=list)
    answers: dict[str, list[CodedAnswer]] = field(default_factory=lambda: defaultdict(list))  # by item, in its turns
    warnings: list[str] = field(default_factory=list)


def codings_of(
    project: Project, study: Study, rater_name: Callable[[str], str], progress: Progress, prefix: str = ""
) -> StudyCodings:
    """Returns everyone's latest passages, and the final ones of any criterion on which someone has adjudicated.

    A criterion that is asked for each research question becomes one for each. `prefix` starts their names.
    """
    from earwitness.workflows.rating import study_ratings  # It loads pandas.

    require_sound_ratings(project, study)
    rows = study_ratings.rows(project, study, progress)
    found = StudyCodings(studies.sources(project.db, study.id))
    excluded = {row.rater for row in rows if row.excluded}
    left_out = set()
    unblind = 0
    beyond = set()
    for criterion in marked.passage_criteria(study):
        names = {}
        for facet in criterion.facets:
            ending = f": {facet}" if facet else ""
            names[facet] = prefix + criterion.name + ending
            label = prefix + criterion.label + ending
            found.criteria.append(replace(criterion, name=names[facet], label=label, facets=("",)))
        history = defaultdict(list)  # the blind answer, and then the latest if that differs
        for row in rows:
            if row.criterion == criterion.name and row.repeat == 1 and row.status is RowStatus.ANSWERED:
                history[row.item, row.facet, row.rater].append(row)
        for each in marked.current(project, study, criterion):
            rater = each.rater
            if rater.name in excluded:
                left_out.add(rater_name(rater.name))
            elif each.item not in found.sources:
                beyond.add(each.item)
            else:
                coder = Coder(rater.name if rater.kind is RaterKind.JUDGE else rater_name(rater.name), rater.kind)
                latest = CodedAnswer(names[each.facet], coder, 0, 0, each.passages)
                own = _with_what_was_seen(latest, history[each.item, each.facet, rater.name], criterion)
                unblind += bool(own[-1].saw)
                found.answers[each.item] += own
        compared = adjudicating.codings_of_rows(project, study, criterion, rows)
        if any(item.rulings for item in compared):
            for item in compared:
                found.answers[item.item].append(CodedAnswer(names[item.facet], FINAL, 0, 0, item.final()))
    if left_out:
        found.warnings.append(f"Left out, being excluded from the study: the passages of {listed(sorted(left_out))}.")
    if beyond:
        found.warnings.append(f"Left out: a judge's passages in {plural(len(beyond), 'item')} outside the sample.")
    if unblind:
        found.warnings.append(
            f"{plural(unblind, 'answer')} came after seeing others' passages. The export has the latest, which "
            "another program will take to be independent."
        )
    return found


def _with_what_was_seen(latest: CodedAnswer, rows: Sequence[RatingRow], criterion: Criterion) -> list[CodedAnswer]:
    """Marks an answer that was given after seeing others', and puts before it any blind one that it replaced."""
    seen = next((row.saw for row in reversed(rows) if row.saw), "")
    answers = []
    for row in rows:
        if seen and not row.saw:
            blind = in_order(changed(passage, memo="") for passage in passages_in(criterion.parse(row.value)))
            answers.append(latest._replace(passages=blind, is_superseded=True))
    return [*answers, latest._replace(saw=seen)]


def leftovers_beside(coded: CodedProject, sought: Sought) -> Iterator[Leftover]:
    """Yields the identifiers in the codebook and the memos. A memo may name someone whom no transcript does."""
    fields = [Field("its name", None, coded.name)]
    for criterion in coded.criteria:
        for code in criterion.options:
            fields += [Field("its codebook", None, text) for text in (code.label, code.anchor, *code.examples) if text]
    yield from leftovers.in_fields("the export", fields, sought)
    for each in coded.transcripts:
        passages = [passage for answer in each.answers for passage in answer.passages]
        memos = [Field("a memo", p.turn, text) for p in passages for text in (p.memo, p.proposal) if text]
        sought.read(memos, ModelNames((), False))
        yield from leftovers.in_fields(each.transcript.id, list(dict.fromkeys(memos)), sought)
