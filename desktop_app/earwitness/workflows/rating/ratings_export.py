"""A study's ratings as the rows of a ratings table. Reports are computed from these same rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from earwitness.domain.bulk_memory import uncollected
from earwitness.domain.json_text import compact_json
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import Reveal, blind_then_current, is_spoiled
from earwitness.domain.rating.long_frame import frame_of_rows
from earwitness.domain.rating.rating import REMARK, RETRACTED, Answer, Rater, RaterKind, Rating, Slot, standing
from earwitness.domain.rating.rating_row import FREE_TEXT, RatingRow, RowStatus
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.study import Drawn, RevealPolicy, Study, StudyKind
from earwitness.formats.ratings.standard import write_ratings
from earwitness.store.rating import raters, ratings
from earwitness.store.studies import studies
from earwitness.store.team import exclusions
from earwitness.workflows.project import Project, check_output, note_output
from earwitness.workflows.studies import item_fields
from earwitness.workflows.verify import screen

_AFTER_REPEAT = RatingRow._fields.index("repeat") + 1


def export(project: Project, study: Study, path: Path, progress: Progress = QUIETLY) -> int:
    """Writes the study's ratings table, and returns how many rows it has."""
    check(path)
    return write(project, study, path, rows(project, study, progress))


def check(path: Path) -> None:
    """Raises an error if a ratings table cannot be written at this path."""
    check_output(path, "a ratings table", (".csv", ".tsv"))


def write(project: Project, study: Study, path: Path, found: Sequence[RatingRow]) -> int:
    """Writes rows that are already in hand, and returns how many there are."""
    check(path)
    count = write_ratings(path, frame_of_rows(found))
    note_output(project, study, "ratings table", path)
    return count


def interview_names(sources: Mapping[str, ItemSource]) -> dict[str, str]:
    """Returns, for each item, a name for its interview that no other interview in the study has."""
    interviews = {(source.dataset, source.transcript) for source in sources.values() if source.dataset}
    uses = Counter(name for _, name in interviews)
    names = {}
    for item, source in sources.items():
        is_shared = uses[source.transcript] > 1
        names[item] = f"{source.dataset}/{source.transcript}" if is_shared else source.transcript
    return names


def table(project: Project, study: Study, progress: Progress = QUIETLY) -> RatingsTable:
    """Returns the study's ratings table, in the order of its items. Control items are in it."""
    return RatingsTable.from_rows(rows(project, study, progress, controls_too=True), study.rubric.criteria)


@uncollected()
def rows(project: Project, study: Study, progress: Progress = QUIETLY, controls_too: bool = False) -> list[RatingRow]:
    """Returns the study's ratings table, in the order of its items."""
    db = project.db
    criteria = study.rubric.criteria
    plan = study.plan
    order = {criterion.name: index for index, criterion in enumerate(criteria)}
    of_criterion = _blank_rows(study)
    found: list[RatingRow] = []
    view_of = lru_cache(1)(lambda item: studies.item(db, item).view)
    with db.reading():
        sources = studies.sources(db, study.id, corpus_too=True, controls_too=controls_too)
        interviews = interview_names(sources)
        known = item_fields.summaries(project, sources)
        groups = {item: compact_json(held) for item, held in item_fields.groups(study, known).items() if held}
        left_out = exclusions.standing(db, study.id)
        who = {rater.id: rater for rater in raters.all_raters(db)}
        reveals: dict[tuple[str, str], list[Reveal]] = defaultdict(list)
        for reveal in ratings.reveals_of_study(db, study.id):
            reveals[reveal.item, reveal.rater].append(reveal)
        for item, of_item in groupby(ratings.of_study(db, study.id), attrgetter("item")):
            progress.check()
            if item not in sources:  # practice, gold or a repeat
                continue
            source = sources[item]
            blanks = {
                name: blank._replace(
                    item=item,
                    transcript=interviews[item],
                    original_key=source.key,
                    origin=source.origin.value,
                    drawn="" if source.drawn is Drawn.TABLE else source.drawn.value,
                    judge_split=source.split.value,
                    groups=groups.get(item, ""),
                    truth=item_fields.truth(criteria[order[name]], known.get(item)),
                )
                for name, blank in of_criterion.items()
            }
            for rater_id, group in groupby(of_item, attrgetter("rater")):
                rater = who[rater_id]
                revealed = reveals.get((item, rater_id), ())
                own = list(_own_rows(blanks, rater, list(group), revealed, plan.reveal))
                if rater_id in left_out:
                    own = [row._replace(excluded=left_out[rater_id], counted=False) for row in own]
                if rater.kind is RaterKind.JUDGE and source.drawn is not Drawn.CORPUS:
                    own = [row._replace(answer_words=view_of(item).answer_words(row.turn)) for row in own]
                found += own
        if plan.kind is StudyKind.SCREEN:
            found = _with_reviewers(found, list(screen.reviewers_rows(project, study)), sources, of_criterion)
    corpus = [item for item, source in sources.items() if source.drawn is Drawn.CORPUS]
    found += _untried(found, corpus, interviews)
    position = {item: index for index, item in enumerate(interviews)}
    found.sort(key=lambda row: (position[row.item], row.rater, row.repeat, order[row.criterion], row.facet, row.turn))
    return found


def _blank_rows(study: Study) -> dict[str, RatingRow]:
    """Returns, for each criterion, a row with the columns that are the same on every item."""
    plan = study.plan
    common = RatingRow(
        item="",
        rater="",
        value="",
        reveal_policy=plan.reveal.value,
        epsilon=cell_text(plan.epsilon),
        rubric_version=f"v{study.rubric_version}",  # The letter stops a spreadsheet from reading it as a number.
        margin=cell_text(plan.margin),
        primary=plan.primary,
        after_discussion=plan.after_discussion,
    )
    if plan.compare and plan.kind is not StudyKind.FROM_TABLE:
        common = common._replace(compared=plan.compare)
    blanks = {}
    for criterion in study.rubric.criteria:
        blank = common._replace(criterion=criterion.name, level=FREE_TEXT)
        if criterion.level:
            blank = blank._replace(level=criterion.level.value, scale=cell_text(criterion.points))
        blanks[criterion.name] = blank
    return blanks


def _own_rows(
    blanks: Mapping[str, RatingRow],
    rater: Rater,
    history: Sequence[Rating],
    reveals: Sequence[Reveal],
    policy: RevealPolicy,
) -> Iterator[RatingRow]:
    """Yields one rater's rows on one item. `blanks` has what is the same for every rater, by criterion."""
    current = standing(history)
    remark = current.pop(REMARK, [RETRACTED])[-1]
    entries = list(_entries(history, current, reveals, policy))
    if not entries and remark != RETRACTED:
        first_criterion = next(iter(blanks))
        entries = [(Slot(first_criterion), RETRACTED, RowStatus.MISSING, "")]
    about = (bool(remark.value), str(rater.kind))
    for (criterion, turn, facet, repeat), answer, status, saw in entries:
        blank = blanks[criterion]
        counted = status is RowStatus.ANSWERED and not (saw and is_spoiled(saw, policy))
        # By position, since naming thirty fields would take longer than all the rest.
        given = (blank.item, rater.name, cell_text(answer.value), criterion, turn, facet, blank.transcript)
        rest = (answer.note or remark.note, *about, status, saw, blank.level, blank.scale, counted)
        yield RatingRow._make((*given, *rest, blank.original_key, repeat, *blank[_AFTER_REPEAT:]))


def _with_reviewers(
    judged: Sequence[RatingRow],
    decided: Sequence[RatingRow],
    sources: Mapping[str, ItemSource],
    blanks: Mapping[str, RatingRow],
) -> list[RatingRow]:
    """Adds reviewers' rows to a screen's. If any reviewer had its result in view, the study is an assisted one."""
    policy = RevealPolicy.FROM_START if any(row.saw for row in decided) else RevealPolicy.NEVER
    interviews = interview_names(sources)
    filled = (
        row._replace(
            transcript=interviews[row.item],
            level=blanks[row.criterion].level,
            scale=blanks[row.criterion].scale,
            origin=sources[row.item].origin.value,
            drawn=Drawn.SCREEN.value,
            epsilon=blanks[row.criterion].epsilon,
        )
        for row in decided
    )
    return [row._replace(reveal_policy=policy.value) for row in (*judged, *filled)]


def _untried(rows: Sequence[RatingRow], corpus: Sequence[str], interviews: Mapping[str, str]) -> Iterator[RatingRow]:
    """Yields blank rows for what a judge has yet to reach of a corpus, so that a part cannot pass for the whole."""
    begun: dict[tuple[str, str], RatingRow] = {}
    tried: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        if row.drawn == Drawn.CORPUS and row.repeat == 1:
            begun.setdefault((row.rater, row.criterion), row)
            tried[row.rater].add(row.item)
    for (judge, _), row in begun.items():
        blank = row._replace(
            value="",
            turn=0,
            note="",
            status=RowStatus.MISSING,
            counted=False,
            origin="",
            groups="",
            truth="",
            judge_split="",
            original_key="",
        )
        for item in corpus:
            if item not in tried[judge]:
                yield blank._replace(item=item, transcript=interviews[item])


def _entries(
    history: Sequence[Rating], current: Mapping[Slot, list[Answer]], reveals: Sequence[Reveal], policy: RevealPolicy
) -> Iterator[tuple[Slot, Answer, RowStatus, str]]:
    """Yields the answer to each slot that counts, then the current one where that differs."""
    if not reveals and all(len(answers) == 1 for answers in current.values()):
        yield from [(slot, answer, RowStatus.of(answer.status), "") for slot, (answer,) in current.items()]
        return
    for slot, answers, saw in blind_then_current(history, current, reveals, policy):
        for answer in answers:
            yield slot, answer, RowStatus.CONFLICT if len(answers) > 1 else RowStatus.of(answer.status), saw
