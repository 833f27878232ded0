"""Previewing and creating a study."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from random import Random
from statistics import median_high

from earwitness.domain.bulk_memory import uncollected
from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.judges.can_stand_in import ALT_TEST_ITEMS
from earwitness.domain.pairs import draw as pair_draw
from earwitness.domain.pairs.asking import for_pairs, is_for_pairs
from earwitness.domain.pairs.controls import ControlPair
from earwitness.domain.pairs.drawn_pair import DrawnPair, matching_in_words, sides_of
from earwitness.domain.pairs.preference import margin_in_a_share
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.assignment import NO_OVERLAP, assign, check_fit, check_plan, primary_of, with_controls
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.controls import ControlItem, usual_count
from earwitness.domain.studies.cues import Cue
from earwitness.domain.studies.draw import Draw, capacity, draw, group_summary, held_back, tiles
from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.item import Item, Origins
from earwitness.domain.studies.left_out import LeftOut, left_out_sentences
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import (
    DEFAULT_ITEMS,
    DEFAULT_MARGIN,
    NO_COMPARISON,
    SHUFFLED,
    TRAITS_RUBRIC,
    Drawn,
    Plan,
    Split,
    State,
    Study,
    StudyKind,
    Unit,
)
from earwitness.domain.studies.trait_balance import balanced, most_even, unevenness
from earwitness.domain.transcripts.transcript import Dataset, Guide
from earwitness.domain.words import clean_name, listed, plural, quoted
from earwitness.store.housekeeping import traces
from earwitness.store.rating import ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import replacements, studies
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies import control_group, pair_items
from earwitness.workflows.studies.cutting import Cutter, Place
from earwitness.workflows.studies.eligible_interviews import Eligible, assigned_levels, eligible
from earwitness.workflows.studies.further_pairs import FurtherPairs
from earwitness.workflows.studies.pair_drawing import PairSource
from earwitness.workflows.studies.studies import enrol, related_rounds
from earwitness.workflows.studies.unused_turns import UsedTurns
from earwitness.workflows.transcripts import browsing

_SHORTEST_LIMIT = 10
_SHRINK = 0.9  # of a sample, each time that it leaves too little for the controls
_FOR_EQUIVALENCE = 170  # at the default margin


@dataclass(frozen=True)
class Preview:
    """Exactly what creating the study would store."""

    rubric: Rubric
    plan: Plan
    draw: Draw
    queues: dict[str, list[int]]  # indexes into the spans of the draw, or into the pairs, followed by the controls
    warnings: tuple[str, ...]
    example: BlindView
    test: frozenset[Interview]
    seen: tuple[tuple[int, str, str], ...]  # an item, a rater, and what an earlier study showed them of it
    controls: tuple[ControlItem, ...] = ()
    control_example: BlindView | None = None
    pairs: tuple[DrawnPair, ...] = ()  # Their sides are the spans of the draw.
    control_pairs: tuple[ControlPair, ...] = ()
    left_out: tuple[LeftOut, ...] = ()  # of each group and any control dataset. The warnings put it in words.

    @property
    def matching(self) -> str:
        """A sentence on what the pairs were matched on. It is empty unless there are pairs."""
        return f"Matched: {matching_in_words([pair.matched for pair in self.pairs])}." if self.pairs else ""

    @property
    def power(self) -> str:
        """A sentence on how many items equivalence would take. It is empty unless the study could test that.

        For pairs, it says what the margin comes to.
        """
        if self.pairs:
            if not any(criterion.right_answer for criterion in self.rubric.criteria):
                return ""
            margin = margin_in_a_share(self.plan.margin)
            return f"“Indistinguishable” means that the share correct is within {margin:g} of chance."
        if len(self.draw.groups) < 2 or not any(c.level and c.level.is_ordered for c in self.rubric.criteria):
            return ""
        smallest = min(self.draw.groups, key=lambda group: group.items)
        margin = self.plan.margin
        needed = float(f"{_FOR_EQUIVALENCE * (DEFAULT_MARGIN / margin) ** 2:.2g}")
        return (
            f"Showing equivalence takes about {needed:,.0f} independent excerpts a group "
            f"(SD 0.78, 80% power). This has {smallest.items:,}, from {plural(smallest.interviews, 'interview')}."
        )

    @property
    def sentence(self) -> str:
        groups = self.draw.groups
        loads = sorted({len(queue) for queue in self.queues.values()})
        each = f"{loads[0]:,}" if len(loads) == 1 else f"{loads[0]:,} to {loads[-1]:,}"
        spans = [pair.left for pair in self.pairs] or self.draw.spans  # one for each item
        items = plural(len(spans), self.plan.unit.value)
        interviews = plural(sum(group.interviews for group in groups), "interview")
        if self.pairs:
            interviews = f"{plural(len({pair.pairing for pair in self.pairs}), 'pairing')} of interviews"
        held = sum(span.interview in self.test for span in spans)
        source = f" from {interviews}" if items != interviews else ""
        split = f" That puts {held:,} in the test split." if held else ""
        controls = f", and {plural(len(self.controls), 'control item')}" if self.controls else ""
        if self.control_pairs:
            controls = f", and {plural(len(self.control_pairs), 'control pair')}"
        return f"{items}{source}{controls}; {each} for each rater.{split}"


@uncollected()
def preview(
    project: Project, rubric: Rubric, plan: Plan, progress: Progress = QUIETLY, among: Collection[str] | None = None
) -> Preview:
    """Draws a study's items and queues without storing anything. `among` narrows the draw to those revisions."""
    project.require_whole()
    check_plan(plan)
    if is_for_pairs(rubric) and plan.unit is not Unit.PAIR:
        raise InputError(f"The rubric {quoted(rubric.title)} chooses between two sides, so its unit must be the pair.")
    if plan.unit is not Unit.PAIR and (rubric.name == TRAITS_RUBRIC or plan.unit.is_fixed):
        plan = replace(plan, compare=plan.compare or NO_COMPARISON)
    check_fit(rubric, plan)
    if all(criterion.only_with not in ("", "excerpt") for criterion in rubric.criteria):
        raise InputError("This rubric asks nothing of an excerpt. For an exam, use Check the examiner.")
    with project.db.reading():
        datasets, control = control_group.apart(project, plan)
        names = tuple(dataset.name for dataset in datasets)
        plan = replace(plan, datasets=names, control=control, primary=primary_of(rubric, plan.primary))
        interviews, compare, warnings, losses = eligible(project, datasets, plan, progress)
        if of_control := control_group.left_out(project, plan, progress):
            warnings += left_out_sentences(of_control, plan)
        left_out = (*losses, *of_control)
        if among is not None:
            interviews = [each for each in interviews if each.revision in among]
            if not interviews:
                raise InputError("None of these transcripts can be drawn from.")
        if rubric.needs_guide:
            rubric = rubric.bound_to(shared_guide(datasets))
        progress.report("Drawing items")
        if plan.unit is Unit.PAIR:
            return _preview_of_pairs(project, rubric, plan, Eligible(interviews, compare, warnings, left_out), progress)
        sampled, plan = _balance(project, rubric, interviews, plan, warnings)
        drawn, controls = _draw_with_controls(project, interviews, sampled, plan, progress)
        plan = _filled_in(plan, compare, drawn.spans, len(drawn.spans), len(controls))
        queues = assign([span.interview.group for span in drawn.spans], plan)
        queues = with_controls(queues, len(drawn.spans), len(controls), plan)
        test = held_back(drawn.spans, plan)
        seen = seen_before(project, rubric, [(span,) for span in drawn.spans])
        warnings += _design_warnings(plan, sum(span.interview in test for span in drawn.spans), seen)
        _, example = next(_views(project, plan, drawn.spans[:1]))
        control_example = dict(Cutter(project, plan).views(control_group.places(controls[:1]))).get(0)
    told = (*warnings, *drawn.warnings)
    return Preview(
        rubric, plan, drawn, queues, told, example, test, seen, tuple(controls), control_example, left_out=left_out
    )


def _preview_of_pairs(project: Project, rubric: Rubric, plan: Plan, found: Eligible, progress: Progress) -> Preview:
    """Finishes the preview of a study of pairs, once its interviews are known."""
    rubric = for_pairs(rubric, plan.tie, plan.confidence)
    source = PairSource(project, rubric, plan, found, progress)
    pairs, controls, warnings = source.first_draw()
    spans = sides_of(pairs)
    plan = _filled_in(plan, found.compared, spans, len(pairs), len(controls))
    available: Counter[str] = Counter()
    for interview in source.interviews:
        available[interview.group] += capacity(interview, plan)
    groups = tuple(group_summary(name, spans, available[name]) for name in sorted(available))
    queues = assign([" ".join(sorted(pair.systems)) for pair in pairs], plan)
    queues = with_controls(queues, len(pairs), len(controls), plan)
    test = pair_draw.held_back(pairs, plan)
    seen = seen_before(project, rubric, [(pair.left, pair.right) for pair in pairs])
    told = (*found.warnings, *_design_warnings(plan, sum(pair.left.interview in test for pair in pairs), seen))
    warnings += source.verdict_warnings(pairs)
    first = [pair_items.origins(pairs[0]), *map(pair_items.control_origins, controls[:1])]
    example, *control_example = (item.view for item, _ in pair_items.cut(project, plan, first))
    return Preview(
        rubric,
        plan,
        Draw(tuple(spans), groups, tuple(warnings)),
        queues,
        (*told, *warnings),
        example,
        test,
        seen,
        control_example=control_example[0] if controls else None,
        pairs=tuple(pairs),
        control_pairs=tuple(controls),
        left_out=tuple(found.left_out),
    )


def _filled_in(plan: Plan, compare: str, spans: Sequence[Span], items: int, controls: int) -> Plan:
    """Returns the plan with what the draw has settled in place of its defaults."""
    return replace(
        plan,
        raters=tuple(clean_name(name, "rater") for name in plan.raters),
        items=items,
        control_items=controls or None,
        compare=compare,
        masks=tuple(cue for cue in Cue if cue in plan.masks),
        word_limit=_word_limit(spans) if Cue.LENGTH in plan.masks else 0,
        overlap=plan.overlap or len(plan.raters),
    )


def _design_warnings(plan: Plan, held: int, seen: Sequence[tuple[int, str, str]]) -> Iterator[str]:
    """Yields warnings about the overlap, about a test split of `held` items, and about answers that cannot be blind."""
    if plan.overlap == 1 or plan.shared_percent == 0:
        yield NO_OVERLAP
    if 0 < held < ALT_TEST_ITEMS:
        yield f"The test split has fewer than the {ALT_TEST_ITEMS} items that a judge's verdict needs."
    if seen:
        who = listed(sorted({name for _, name, _ in seen}))
        count = len({index for index, _, _ in seen})
        yield (
            f"In an earlier study or on a report card, {who} saw others' answers on {count:,} of these items, "
            "so theirs cannot be blind. Another seed draws other items."
        )


def _draw_with_controls(
    project: Project, interviews: Sequence[Interview], sampled: Sequence[Interview], plan: Plan, progress: Progress
) -> tuple[Draw, list[ControlItem]]:
    """Draws the sample and then the controls. A sample of no set size leaves room for a shuffled control."""
    drawn = draw(sampled, plan)
    if not plan.control:
        return drawn, []
    notes = list(drawn.warnings)
    groups = len(drawn.groups)
    while True:
        size = len(drawn.spans)
        wanted = plan.control_items or usual_count(size)
        controls = control_group.draw(project, plan, interviews, drawn.spans, UsedTurns(project), wanted, progress)
        smaller = int(size * _SHRINK) // groups * groups
        if len(controls) == wanted or plan.control != SHUFFLED or plan.items is not None or smaller < wanted:
            break
        drawn = draw(sampled, replace(plan, items=smaller))
        notes = [f"The material allows {plural(smaller, plan.unit.value)} beside the control items.", *drawn.warnings]
    if len(controls) < (wanted if plan.control_items else 2):
        source = "The turns that the sample leaves unused are"
        remedy = "Ask for fewer items, or import more interviews."
        if plan.control != SHUFFLED:
            source = f"What {quoted(plan.control)} has, apart from copies of the study's own interviews, is"
            remedy = "Ask for fewer control items, or import more interviews into it."
        raise InputError(f"{source} enough for {len(controls):,} of the {wanted:,} control items. {remedy}")
    notes += control_group.warnings(plan, drawn.spans, controls, wanted)
    return replace(drawn, warnings=tuple(notes)), controls


def seen_before(project: Project, rubric: Rubric, items: Sequence[Sequence[Span]]) -> tuple[tuple[int, str, str], ...]:
    """Returns an item's index, a rater, and whose answers they were shown to it, or to either side of a pair."""
    item_of = []
    for index, own in enumerate(items):
        item_of += [index] * len(own)
    of_spans = _spans_seen_before(project, rubric, list(chain.from_iterable(items)))
    return tuple(dict.fromkeys((item_of[at], name, shown) for at, name, shown in of_spans))


def _spans_seen_before(project: Project, rubric: Rubric, spans: Sequence[Span]) -> Iterator[tuple[int, str, str]]:
    """Yields a span's index, a rater, and whose answers to it they were shown under an earlier study.

    Whoever opens the evidence for a report card sees the whole interview, however it is cut here.
    """
    index = {(span.interview.revision, span.start + 1, span.stop): number for number, span in enumerate(spans)}
    names = {criterion.name for criterion in rubric.criteria}
    for study in studies.all_studies(project.db):
        if study.plan.kind.has_prepared_items or not any(each.name in names for each in study.rubric.criteria):
            continue
        revealed = ratings.revealed_spans(project.db, study.id)
        if study.plan.kind.is_hidden:
            interviews = {(revision, name, shown) for revision, _, _, name, shown in revealed}
            for revision, name, shown in sorted(interviews):
                for (own_revision, _, _), number in index.items():
                    if own_revision == revision:
                        yield number, name, shown
        else:
            for revision, first, last, name, shown in revealed:
                if (revision, first, last) in index:
                    yield index[revision, first, last], name, shown
    for revision, first, last, name, shown in traces.revealed_spans(project.db, names):
        if (revision, first, last) in index:
            yield index[revision, first, last], name, shown


def free_name(project: Project, name: str) -> str:
    """Returns the name tidied, or raises `InputError` if a study has it already."""
    name = clean_name(name, "study")
    if studies.find(project.db, name):
        raise InputError(f"There is already a study called {quoted(name)}. Choose another name.")
    return name


@uncollected()
def create(project: Project, name: str, planned: Preview, progress: Progress = QUIETLY) -> Study:
    """Stores a previewed study, with its items and its raters' queues."""
    db = project.db
    spans = planned.draw.spans
    study = Study(new_id(), free_name(project, name), planned.rubric, planned.plan, planned.rubric.version)
    test = planned.test or None
    items: dict[int, tuple[Item, Origins]] = {}
    if planned.pairs:
        progress.report("Cutting items")
        pairs = [pair_items.origins(pair, test) for pair in planned.pairs]
        items.update(enumerate(pair_items.cut(project, study.plan, pairs)))
        controls = pair_items.cut(project, study.plan, list(map(pair_items.control_origins, planned.control_pairs)))
    else:
        controls = control_group.cut(project, study.plan, planned.controls)
        for index, view in _views(project, study.plan, spans):
            progress.report("Cutting items", len(items) / len(spans))
            items[index] = (Item(new_id(), view), origins(spans[index], test))
    # Stored in a shuffled order, so that matched items are not neighbours in any listing.
    order = Random(f"{study.plan.seed}/store").sample(range(len(items)), len(items))
    with db.writing():
        free_name(project, study.name)
        studies.add(db, study)
        studies.add_draw(db, study, study.plan.drawn, planned.warnings, [items[index] for index in order])
        ids = [item.id for _, (item, _) in sorted(items.items())]
        ids += control_group.store(project, study, controls)
        for rater, queue in planned.queues.items():
            Queue(db, study.id, enrol(project, rater).id).fill((ids[index], State.PENDING) for index in queue)
        for index, rater, shown in planned.seen:
            Ledger(Queue(db, study.id, enrol(project, rater).id), ids[index]).reveal(shown)
    return study


def corpus_interviews(project: Project, study: Study, progress: Progress = QUIETLY) -> list[Interview]:
    """Returns every interview that the study could have drawn from."""
    if study.plan.kind is StudyKind.SCREEN:
        raise InputError("The screen already has every transcript. Run it on the study's own items.")
    if study.plan.unit is Unit.PAIR:
        raise InputError(
            "A study of pairs has no whole dataset to score, since its pairs are not a sample of one. "
            "Run the judge on the study's own pairs, and extend the study if you want more."
        )
    if not study.plan.kind.is_cut:
        raise InputError(
            "This study was made from a ratings table or a simulation, so it is not a sample of a dataset."
        )
    datasets = browsing.named_datasets(project, study.plan.datasets)
    later = studies.imported_since(project.db, study.id)
    return [each for each in eligible(project, datasets, study.plan, progress).interviews if each.revision not in later]


def corpus(project: Project, study: Study, progress: Progress = QUIETLY) -> Iterator[tuple[Item, Origins]]:
    """Yields those interviews, cut into items like the study's own, without any that the lead has replaced."""
    replaced = replacements.turns_of(project.db, study.id)
    for interview in corpus_interviews(project, study, progress):
        progress.check()
        unusable = replaced.get(interview.revision, set())
        spans = [span for span in tiles(interview, study.plan) if unusable.isdisjoint(range(span.start, span.stop))]
        for index, view in _views(project, study.plan, spans):
            yield Item(new_id(), view), origins(spans[index])


def spare(project: Project, study: Study, count: int, for_practice: bool = False) -> list[tuple[Item, Origins]]:
    """Returns items like the study's own that share no turn with any of them, from each group in turn."""
    if not study.plan.kind.is_cut:
        raise InputError("This study was not drawn from a dataset, so no more items can be.")
    if study.plan.unit is Unit.PAIR:
        return FurtherPairs(project, study, QUIETLY, is_apart=True).spare(count, for_practice)
    used = UsedTurns(project, related_rounds(project, study))
    datasets = browsing.named_datasets(project, study.plan.datasets)
    random = Random(f"{study.plan.seed}/spare/{len(used.sources)}")
    pools: dict[str, list[Span]] = defaultdict(list)
    for interview in eligible(project, datasets, study.plan, QUIETLY).interviews:
        taken = used.of(interview)
        pools[interview.group] += [s for s in tiles(interview, study.plan) if taken.isdisjoint(range(s.start, s.stop))]
    samples = [random.sample(pool, min(len(pool), count)) for pool in pools.values()]
    spans: list[Span] = []
    for one_of_each in zip_longest(*samples):
        spans += [span for span in one_of_each if span]
    spans = spans[:count]
    if len(spans) < count:
        left = plural(len(spans), study.plan.unit.value)
        raise InputError(f"Only {left} of these datasets are not in the study already. Ask for fewer, or import more.")
    views = dict(_views(project, study.plan, spans))
    return [(Item(new_id(), views[index]), origins(span)) for index, span in enumerate(spans)]


def add_corpus(project: Project, study: Study, progress: Progress = QUIETLY) -> None:
    """Stores the whole dataset as items for judges alone, unless the study has them already."""
    if not studies.has_corpus(project.db, study.id):
        progress.report("Cutting the dataset into items")
        items = list(corpus(project, study, progress))
        with project.db.writing():
            if not studies.has_corpus(project.db, study.id):
                studies.add_draw(project.db, study, Drawn.CORPUS, (), items)


def origins(span: Span, test: Collection[Interview] | None = None) -> Origins:
    """Returns where a span came from. `test` is the interviews of the test split, if there is one."""
    if test is None:
        split = Split.NONE
    elif span.interview in test:
        split = Split.TEST
    else:
        split = Split.TUNING
    return Origins(span.interview.revision, span.start + 1, span.stop, span.interview.group, split=split)


def _views(project: Project, plan: Plan, spans: Sequence[Span]) -> Iterator[tuple[int, BlindView]]:
    return Cutter(project, plan).views(list(map(Place.of, spans)))


def _balance(
    project: Project, rubric: Rubric, interviews: list[Interview], plan: Plan, warnings: list[str]
) -> tuple[list[Interview], Plan]:
    """Chooses the interviews to draw, where whole ones are guessed at: as even as can be in every trait's levels."""
    levels = assigned_levels(project, rubric, interviews)
    if not levels:
        if rubric.name == TRAITS_RUBRIC:
            warnings.append("No transcript has an assigned trait in its metadata, so the guesses cannot be scored.")
        return interviews, plan
    if plan.unit is not Unit.INTERVIEW or any(interview.group for interview in interviews):
        warnings.append("Traits are balanced only in a study of whole interviews that compares no groups.")
        return interviews, plan
    count = plan.items or min(most_even(levels), DEFAULT_ITEMS - 1)
    chosen = balanced(levels, count, Random(f"{plan.seed}/balance"))
    any_levels = next(iter(levels.values()))  # All of them have the same traits.
    traits = [name for name, _ in any_levels]
    possible = {}
    for name in traits:
        possible[name] = {cell_text(option.value): option.label for option in rubric.criterion(name).options}
    if lacking := len(interviews) - len(levels):
        warnings.append(f"Left out: {plural(lacking, 'transcript')} without every assigned trait.")
    warnings += unevenness([levels[interview] for interview in chosen], possible)
    return chosen, replace(plan, items=count, balanced=tuple(traits))


def _word_limit(spans: Sequence[Span]) -> int:
    """Returns the length of the median answer in the group that says least."""
    answers: dict[str, list[int]] = defaultdict(list)
    for span in spans:
        roles, words = span.interview.outline
        answers[span.interview.group] += [words[at] for at in range(span.start, span.stop) if roles[at] == "p"]
    return max(min(map(median_high, answers.values())), _SHORTEST_LIMIT)


def shared_guide(datasets: Sequence[Dataset]) -> Guide:
    """Returns the one interview guide that the datasets have, or raises `InputError` if they differ."""
    guides = {dataset.guide for dataset in datasets if dataset.guide}
    if len(guides) > 1:
        raise InputError("This rubric uses the interview guide, but the datasets have different guides.")
    return guides.pop() if guides else Guide()
