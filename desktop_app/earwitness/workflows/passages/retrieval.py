"""Finding a study's quotations for one viewer, narrowing them down, and recording which were seen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from earwitness.domain.bulk_memory import uncollected
from earwitness.domain.errors import InputError
from earwitness.domain.passages.retrieved import ALL_CODES, ByCode, Code, Column, Mark, Quotation, Source, columns
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import JUDGE, PEERS
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Drawn, Study, StudyKind
from earwitness.domain.words import listed, name_key, natural_order, plural, quoted
from earwitness.store.judges import judges
from earwitness.store.rating import raters
from earwitness.store.studies import studies
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.passages import answers, marked, viewing
from earwitness.workflows.passages.answers import Given
from earwitness.workflows.project import Project
from earwitness.workflows.studies import item_fields

FINAL = "Final"
_NO_GROUP = "not given"


@dataclass(frozen=True)
class Filter:
    """Which passages are wanted. What is blank leaves nothing out."""

    rater: str = ""
    with_judges: bool = True  # where no rater is named
    interview: str = ""
    group: tuple[str, str] | None = None  # a field, and its value


@dataclass(frozen=True)
class Retrieved:
    """All of one criterion's passages that a viewer may see."""

    study: Study
    criterion: Criterion
    viewer: str
    limits: viewing.Limits
    codes: Sequence[Code]
    sources: Mapping[int, Source]  # by number
    marks: Mapping[str, Sequence[Mark]]  # by rater
    answered: Mapping[str, set[int]]  # each rater's sources, with those in which they found nothing to mark
    people: Sequence[str]
    judges: Sequence[str]
    final: str  # what stands for a rater's name on the final passages; blank if the criterion can have none
    held_back: int  # items
    has_hidden_judges: bool
    erasures: int  # as the project counted them when this was read

    @cached_property
    def interviews(self) -> list[str]:
        """The interviews in which something has been answered."""
        return list(dict.fromkeys(source.interview for source in self.sources.values() if source.interview))

    @cached_property
    def groups(self) -> list[tuple[str, str]]:
        """Each field with each of its values, the field that the study compares first."""
        found: set[tuple[str, str]] = set()
        for source in self.sources.values():
            found.update(source.groups)
        return sorted(found, key=lambda pair: (pair[0] != self.study.plan.compare, pair[0], natural_order(pair[1])))

    @property
    def cautions(self) -> list[str]:
        """Says what is kept from the viewer."""
        said = []
        if self.held_back:
            them = "it" if self.held_back == 1 else "them"
            said.append(f"Held back until you have rated {them}: {plural(self.held_back, 'item')}.")
        hidden = []
        if self.limits.hides_sources and self.sources:
            hidden += ["interviews", "groups"]
        if self.has_hidden_judges:
            hidden.append("judges")
        if hidden:
            said.append(f"{listed(hidden).capitalize()} are hidden until you have finished rating.")
        return said

    def words(self, passage: Mark | Quotation) -> str:
        """Returns a passage's text, as the item has it."""
        return self.sources[passage.source].view.rated_text(passage.turn)[passage.start : passage.end]


@dataclass(frozen=True)
class Selection:
    """The passages that pass a filter, as quotations."""

    retrieved: Retrieved
    wanted: Filter
    raters: Sequence[str]
    sources: Sequence[Source]  # that those raters have answered
    by_code: ByCode

    def quotations(self, code: str = ALL_CODES) -> Sequence[Quotation]:
        """Returns a code's quotations, with those of its children."""
        return self.by_code.with_children.get(code, ())

    def codes(self, code: str = ALL_CODES) -> list[Code]:
        """Returns a code and its children."""
        return [each for each in self.retrieved.codes if code in (ALL_CODES, each.value, each.parent)]

    def marks(self, code: str = ALL_CODES) -> list[Mark]:
        """Returns each rater's passages of a code and its children, in reading order."""
        found: list[Mark] = []
        for quotation in self.quotations(code):
            found += quotation.marks
        return sorted(found)

    def table(self, field: str = "") -> list[Column]:
        """Counts quotations by interview, or by a field's groups. It is empty if sources are hidden."""
        if self.retrieved.limits.hides_sources:
            return []
        return sorted(columns(self.by_code, self.sources, field), key=lambda column: natural_order(column.name))

    def sentence(self, code: str = ALL_CODES) -> str:
        """Says how many quotations a code has, and in how many of the interviews."""
        found = self.quotations(code)
        sources = self.retrieved.sources
        is_named = all(source.interview and not source.view.is_pair for source in self.sources)
        unit = "interview" if is_named else "item"

        def count(numbers: Iterable[int]) -> int:
            return len({sources[number].interview if unit == "interview" else number for number in numbers})

        of_code = f" of {quoted(self.codes(code)[0].label)}" if code else ""
        done = "coded" if self.retrieved.criterion.marks_passages else "rated"
        total = count(source.number for source in self.sources)
        among = f"the {plural(total, unit)} {done}"
        if not self.sources:
            return f"Nothing that passes these filters has been {done}."
        if not found:
            return f"No quotation{of_code} in {among}."
        if total > 1:
            among = f"{count(quotation.source for quotation in found):,} of {among}"
        return f"{plural(len(found), 'quotation')}{of_code}, from {among}."


def usual_criterion(study: Study) -> Criterion:
    """Returns the study's first criterion that marks passages, or else its first."""
    return (marked.passage_criteria(study) or study.rubric.criteria)[0]


@uncollected()
def retrieve(
    project: Project, study: Study, criterion: Criterion, viewer: str = "", progress: Progress = QUIETLY
) -> Retrieved:
    """Reads a criterion's passages, as far as the viewer may see them. Nothing is yet recorded as seen."""
    db = project.db
    progress.report("Reading the passages")
    with db.reading():
        limits = viewing.limits(project, study, viewer)
        erasures = project.erasures()
        origins = studies.sources(db, study.id, corpus_too=True)
        given = [each for each in answers.of_raters(project, study, criterion) if each.item in origins]
        has_hidden_judges = limits.hides_judges and any(each.is_judge for each in given)
        if limits.hides_judges:
            given = [each for each in given if not each.is_judge]
        held = {each.item for each in given if _is_held(origins[each.item], limits)}
        given = answers.in_one_spelling([each for each in given if each.item not in held], ())
        sources = _sources(project, study, origins, {each.item for each in given}, limits, progress)
        # A judge's reason may speak of an example that is yet to be rated.
        silenced = judges.names_with_examples(db) if limits.is_rating else set()
        marks, answered = _marks(project, study, given, sources, origins, silenced)
    used = {mark.code for own in marks.values() for mark in own}
    people = sorted({each.rater for each in given if not each.is_judge}, key=natural_order)
    final = FINAL
    while any(name_key(name) == name_key(final) for name in (viewer, *answered)):
        final += " (adjudicated)"
    known = raters.find(db, viewer)
    return Retrieved(
        study,
        criterion,
        known.name if known else viewer,
        limits,
        answers.codes_of(criterion, used),
        {source.number: source for source in sources.values()},
        marks,
        answered,
        people,
        sorted({each.rater for each in given if each.is_judge}, key=natural_order),
        final if people and not criterion.answer_scale.is_free_text else "",
        len(held),
        has_hidden_judges,
        erasures,
    )


def _is_held(origin: ItemSource, limits: viewing.Limits) -> bool:
    """The corpus is cut from the same interviews, so it has the words of the items that are held back."""
    return origin.item in limits.held_items or (origin.drawn is Drawn.CORPUS and bool(limits.held_items))


def _sources(
    project: Project,
    study: Study,
    origins: Mapping[str, ItemSource],
    items: set[str],
    limits: viewing.Limits,
    progress: Progress,
) -> dict[str, Source]:
    """Reads these items, and numbers them: by interview or, where that is hidden, by their random ids."""
    names = item_fields.interview_names(origins)
    order = sorted(items)
    groups = {}
    if not limits.hides_sources:
        order.sort(key=lambda item: (natural_order(names[item]), origins[item].first_turn))
        groups = _groups(project, study, origins)
    found = {}
    for number, item in enumerate(order, 1):
        progress.check()
        source = Source(item, number, studies.item(project.db, item).view)
        origin = origins[item]
        if not limits.hides_sources:
            source = source._replace(
                dataset=origin.dataset,
                transcript=origin.transcript or origin.key,
                interview=names[item],
                first_turn=0 if study.plan.kind.has_prepared_items else origin.first_turn,
                groups=groups[item],
            )
        found[item] = source
    return found


def _groups(
    project: Project, study: Study, origins: Mapping[str, ItemSource]
) -> dict[str, tuple[tuple[str, str], ...]]:
    """Returns each item's groups, for the fields that have more than one."""
    as_sampled = {item: replace(origin, drawn=Drawn.RANDOM) for item, origin in origins.items()}  # the corpus too
    known = item_fields.summaries(project, as_sampled)
    of_interview = item_fields.groups(study, known)
    of_table = item_fields.from_table(study, origins)
    by_item = {}
    values = defaultdict(set)
    for item in origins:
        by_item[item] = of_table.get(item, {}) | of_interview.get(item, {})
        if item in known and known[item].details.group("origin"):
            by_item[item]["origin"] = known[item].details.group("origin")
        for field, value in by_item[item].items():
            values[field].add(value)
    dividing = sorted(field for field, own in values.items() if len(own) > 1)
    found = {}
    for item, fields in by_item.items():
        found[item] = tuple((field, fields.get(field, _NO_GROUP)) for field in dividing)
    return found


def _marks(
    project: Project,
    study: Study,
    given: Sequence[Given],
    sources: Mapping[str, Source],
    origins: Mapping[str, ItemSource],
    silenced: set[str],
) -> tuple[dict[str, list[Mark]], dict[str, set[int]]]:
    """Returns each rater's passages, and the sources that they answered.

    What a judge answered both in the sample and in the corpus is taken from the sample.
    """
    marks: dict[str, list[Mark]] = defaultdict(list)
    answered: dict[str, set[int]] = defaultdict(set)
    sampled = defaultdict(set)
    for each in given:
        origin = origins[each.item]
        if each.is_judge and origin.drawn is not Drawn.CORPUS and not study.plan.kind.has_prepared_items:
            sampled[each.rater, origin.revision].add(range(origin.first_turn, origin.last_turn + 1))
    for each in given:
        source = sources[each.item]
        origin = origins[each.item]
        answered[each.rater].add(source.number)
        twice = sampled.get((each.rater, origin.revision), ()) if origin.drawn is Drawn.CORPUS else ()
        for passage in each.passages:
            turn = passage.turn
            if twice and _is_among(origin, turn, twice):
                continue
            end = passage.end
            if end == answers.ALL_OF_IT:
                if not turn and study.plan.kind is StudyKind.FROM_TABLE:
                    turn = item_fields.turn_of_key(project, origin)
                end = len(source.view.rated_text(turn))
            memo = "" if each.rater in silenced else passage.memo
            mark = Mark(source.number, turn, each.facet, passage.start, end, passage.code, each.rater, memo)
            marks[each.rater].append(mark)
    return dict(marks), dict(answered)


def _is_among(origin: ItemSource, turn: int, spans: Iterable[range]) -> bool:
    if turn:
        return any(origin.first_turn + turn - 1 in span for span in spans)
    return range(origin.first_turn, origin.last_turn + 1) in spans


def possible(found: Retrieved, wanted: Filter) -> Filter:
    """Returns an earlier filter without whatever these passages do not have, or now hide."""
    return Filter(
        rater=wanted.rater if wanted.rater in (*found.people, *found.judges, found.final) else "",
        with_judges=bool(found.judges) and (wanted.with_judges or not found.people),
        interview=wanted.interview if wanted.interview in found.interviews else "",
        group=wanted.group if wanted.group in found.groups else None,
    )


@uncollected()
def select(project: Project, found: Retrieved, wanted: Filter, progress: Progress = QUIETLY) -> Selection:
    """Gathers the passages that pass a filter. The final ones are worked out when they are first wanted."""
    if found.final and wanted.rater == found.final and found.final not in found.answered:
        found = _with_final(project, found, progress)
    chosen = [*found.people, *found.judges] if wanted.with_judges else list(found.people)
    if wanted.rater:
        chosen = [wanted.rater]
    numbers: set[int] = set()
    for rater in chosen:
        numbers.update(found.answered.get(rater, ()))
    sources = []
    for source in found.sources.values():
        is_in_group = wanted.group is None or wanted.group in source.groups
        if source.number in numbers and is_in_group and wanted.interview in ("", source.interview):
            sources.append(source)
    kept = {source.number for source in sources}
    marks: list[Mark] = []
    for rater in chosen:
        progress.check()
        marks += [mark for mark in found.marks.get(rater, ()) if mark.source in kept]
    return Selection(found, wanted, chosen, sources, ByCode.of(found.codes, marks))


def _with_final(project: Project, found: Retrieved, progress: Progress) -> Retrieved:
    sources = {source.item: source for source in found.sources.values()}
    given = answers.final(project, found.study, found.criterion, found.final, progress)
    origins = studies.sources(project.db, found.study.id, corpus_too=True)
    shown = [each for each in given if each.item in sources and each.item in origins]
    shown = answers.in_one_spelling(shown, found.codes)
    marks, answered = _marks(project, found.study, shown, sources, origins, set())
    used = {code.value for code in found.codes} | {mark.code for mark in marks.get(found.final, ())}
    return replace(
        found,
        codes=answers.codes_of(found.criterion, used),
        marks={**found.marks, **marks},
        answered={**found.answered, found.final: answered.get(found.final, set())},
    )


def note_seen(project: Project, found: Retrieved, seen: Iterable[tuple[int, str]]) -> None:
    """Records that the viewer is about to see these raters' answers on these sources. Their own do not count."""
    items: dict[str, set[str]] = {PEERS: set(), JUDGE: set()}
    for number, rater in seen:
        if rater != found.viewer:
            items[JUDGE if rater in found.judges else PEERS].add(found.sources[number].item)
    for shown, own in items.items():
        disagreements.note_seen(project, found.study, found.viewer, shown, own)


def answers_in(selection: Selection, numbers: Iterable[int]) -> set[tuple[int, str]]:
    """Returns whose answers on which of these sources a count of the selection's quotations gives away."""
    wanted = set(numbers)
    found: set[tuple[int, str]] = set()
    for rater in selection.raters:
        found.update((number, rater) for number in wanted.intersection(selection.retrieved.answered.get(rater, ())))
    return found


def named_filter(found: Retrieved, rater: str = "", interview: str = "", group: str = "") -> Filter:
    """Makes a filter of names that someone typed, or raises `InputError`. A group is `FIELD=VALUE`, or its value."""
    if (interview or group) and found.limits.hides_sources:
        raise InputError(f"Interviews and groups are hidden from {quoted(found.viewer)}, who has yet to finish rating.")
    pair = None
    if group:
        spelt = {f"{field}={value}": (field, value) for field, value in found.groups}
        with_value = [name for name, (_, value) in spelt.items() if name_key(value) == name_key(group)]
        pair = spelt[_named(with_value[0] if len(with_value) == 1 else group, list(spelt), "group")]
    who = [*found.people, *found.judges, *filter(None, [found.final])]
    return Filter(
        rater=rater and _named(rater, who, "rater"),
        interview=interview and _named(interview, found.interviews, "interview"),
        group=pair,
    )


def named_code(found: Retrieved, name: str) -> str:
    """Returns the value of the code, option or proposal that has this name, or raises `InputError`."""
    if not name:
        return ALL_CODES
    by_label = {code.label: code.value for code in found.codes}
    if all(name_key(label) != name_key(name) for label in by_label):
        former = found.criterion.codebook.find(name) if found.criterion.marks_passages else None
        for code in found.codes:
            if name_key(name) in (name_key(code.value), name_key(code.label.removesuffix(" (proposed)"))):
                return code.value
        if former:
            return str(former.value)
    return by_label[_named(name, list(by_label), "code")]


def _named(name: str, known: Sequence[str], kind: str) -> str:
    if name in known:
        return name
    for each in known:
        if name_key(each) == name_key(name):
            return each
    others = f" There {'is' if len(known) == 1 else 'are'} {listed(map(quoted, known))}." if known else ""
    raise InputError(f"These answers have no {kind} {quoted(name)}.{others}")
