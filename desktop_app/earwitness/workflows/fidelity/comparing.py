"""The comparison of methods: every metric by person, with intervals, tests and breakdowns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from earwitness.domain import fidelity
from earwitness.domain.card import standing_of
from earwitness.domain.errors import InputError
from earwitness.domain.estimate import FEW_CLUSTERS, Estimate, Undefined
from earwitness.domain.fidelity import ANSWER, PERSONALITY, REWARDS, RUNS, THEMES, Comparison, Metric, Result, Test
from earwitness.domain.judge import Judge
from earwitness.domain.pairs import pairs_of
from earwitness.domain.persona import Answered, answer_key, collection_key
from earwitness.domain.rating import Answer, Slot, Status
from earwitness.domain.words import listed, name_key, natural_order, plural, quoted
from earwitness.reports.fidelity import comparison_json, comparison_report, comparison_sections, headline, summary_text
from earwitness.stats.means import mean
from earwitness.stats.sign_flip import holm, sign_flip
from earwitness.store import calls, subjects, transcripts
from earwitness.workflows import hidden_studies, prepared_studies, report_files, rubrics
from earwitness.workflows.fidelity import by_people, pieces
from earwitness.workflows.fidelity.pieces import Tried
from earwitness.workflows.item_fields import MOST_GROUPS
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project
from earwitness.workflows.simulate import persona
from earwitness.workflows.simulate.subjects import leak_warnings

__all__ = ["comparison_json", "comparison_sections", "headline", "summary_text"]

THEME = "theme"
_Judged = Mapping[str, tuple[str, Mapping[Slot, Answer]]]


class _Value(NamedTuple):
    method: str
    answer: Answered  # For personality, the person's first.
    value: float | None


def of(project: Project, source: str = "", by: Sequence[str] = (), progress: Progress = QUIETLY) -> Comparison:
    """It is broken down by theme, where there are any, and by each field in `by`."""
    progress.report("Comparing the methods")
    with project.db.reading():
        tried = pieces.tried_on(project, source)
        tables, rejected = _Tables(project, tried, by), by_people.rejected(project)
        given = {
            name: hidden_studies.answers(project, hidden_studies.find(project, rubrics.load(name)))
            for name in (ANSWER, PERSONALITY)
        }
        by_judge, facts = (
            {},
            [
                (each.label, "; ".join(text for _, text in persona.facts(project, each.simulation)[2:]))
                for each in tried
            ],
        )
        for judge in reversed(hidden_studies.judges_of(project, given)):
            progress.check()
            if results := tuple(_judged(project, judge, tables, *(own[judge.rater.id] for own in given.values()))):
                by_judge[judge.rater.name] = results
                facts.append((f"Judge {judge.rater.name}", str(judge.settings or "Imported")))
        facts += [("Themes", f"Tagged by {tables.tagger}")] * bool(tables.tagger)
        questions = {subject: subjects.questions(project.db, subject) for subject in tables.people}
        quizzed = [  # A question that could not be written counts as missing.
            (t.label, a)
            for t, a in tables.answers
            if t.plan.model
            and ((q := questions[a.subject].get((a.revision, a.turn))) is None or (q.text and q.id not in rejected))
        ] * bool(by_judge or any(questions.values()))
        knowledge = (
            tables.result(
                fidelity.ACCURACY,
                [_Value(label, a, float(a.quiz == fidelity.CORRECT) if a.quiz else None) for label, a in quizzed],
            ),
            tables.result(
                fidelity.REWARD, [_Value(label, a, REWARDS[a.quiz] if a.quiz else None) for label, a in quizzed]
            ),
        )
        left_out = sum(each.id in rejected for own in questions.values() for each in own.values())
        cautions = (*_cautions(tried, tables, left_out), *_malformed(quizzed), *leak_warnings(project, tables.people))
    people = len(set(tables.people.values()))
    return Comparison(
        tried[0].plan.source,
        project.notice,
        tuple(tables.methods),
        people,
        by_judge,
        knowledge * bool(quizzed),
        cautions,
        tables.fields,
        tuple(facts),
        tuple(each.label for each in tried if not each.plan.model),
    )


def _value(answers: Mapping[Slot, Answer], criterion: str, repeat: int = 1) -> object:
    found = answers.get(Slot(criterion, repeat=repeat))
    return found.value if found and found.status is Status.ANSWERED else None


def _judged(
    project: Project, judge: Judge, tables: "_Tables", answers: _Judged, collections: _Judged
) -> Iterator[Result]:
    content, contradiction, traits = list[_Value](), list[_Value](), list[_Value]()
    for tried, answer in tables.answers:
        _, own = answers.get(answer_key(answer.id, True)) or answers.get(answer_key(answer.id, False)) or ("", {})
        score, label = _value(own, fidelity.CONTENT.criterion), _value(own, fidelity.CONTRADICTION.criterion)
        content.append(_Value(tried.label, answer, score if isinstance(score, int) else None))
        contradiction.append(_Value(tried.label, answer, None if label is None else float(label == "contradiction")))
    for tried in tables.tried:
        for subject, (first, *_) in tried.answers.items():
            real, made = (
                _levels(collections.get(collection_key(subject, side), ("", {}))[1])
                for side in ("real", tried.simulation.id)
            )
            traits.append(
                _Value(tried.label, first, fidelity.personality_similarity(real, made) if real and made else None)
            )
    found = prepared_studies.verdicts(project, judge, (ANSWER, PERSONALITY))
    for metric, values in (
        (fidelity.CONTENT, content),
        (fidelity.CONTRADICTION, contradiction),
        (fidelity.TRAITS, traits),
    ):
        if any(each.value is not None for each in values) or (
            metric is fidelity.CONTENT and any(answer_key(a.id, True) in answers for _, a in tables.answers)
        ):
            criteria = (
                [metric.criterion] if metric.criterion else [c.name for c in rubrics.load(metric.rubric).criteria]
            )
            yield tables.result(
                metric, values, standing_of([v for name in criteria for v in found[metric.rubric, name]], criteria)
            )


def _levels(answers: Mapping[Slot, Answer]) -> list[int]:
    """Empty unless all three runs gave every trait."""
    runs = [[_value(answers, c.name, run + 1) for run in range(RUNS)] for c in rubrics.load(PERSONALITY).criteria]
    levels = [[level for level in own if isinstance(level, int)] for own in runs]
    return [fidelity.vote(own) for own in levels] if all(len(own) == RUNS for own in levels) else []


class _Tables:
    def __init__(self, project: Project, tried: Sequence[Tried], by: Sequence[str]) -> None:
        self.tried, self.methods = tried, [each.label for each in tried]
        self.answers = [(each, answer) for each in tried for own in each.answers.values() for answer in own]
        self.names = {s: subjects.by_id(project.db, s).person for s in pieces.subjects_of(tried)}
        self.people = {subject: name_key(name) for subject, name in self.names.items()}
        self._details = {
            r: persona.real_of(project, r).details for r in {answer.revision for _, answer in self.answers}
        }
        self.tagger, self.themes = _themes(project, self._details)
        names = {"interviewer", "topic", *(name for details in self._details.values() for name in details.metadata)}
        spread = {
            name: {details.group(name) for details in self._details.values()} - {""}
            for name in names - {"profile", "long_profile", "sequence", THEME}
        }
        self.fields = tuple(sorted(name for name, values in spread.items() if 2 <= len(values) <= MOST_GROUPS))
        known = {name_key(name): name for name in self.fields}
        if wrong := [name for name in by if name_key(name) not in (*known, THEME)]:
            raise InputError(
                f"{quoted(wrong[0])} does not divide the held-out interviews into groups. Fields that do: "
                f"{listed(self.fields, 'or') or 'none'}."
            )
        self._by = [
            *[THEME] * bool(self.themes),
            *(known[key] for key in dict.fromkeys(map(name_key, by)) if key != THEME),
        ]

    def result(self, metric: Metric, values: Sequence[_Value], standing: str = "Needs no judge") -> Result:
        people = self._by_person(values)
        scored = {
            m: (sum(v.value is not None for v in values if v.method == m), sum(v.method == m for v in values))
            for m in self.methods
        }
        breakdowns = {}
        for field in (field for field in self._by if field != THEME or metric is not fidelity.TRAITS):
            groups = defaultdict[str, list[_Value]](list)
            for each in values:
                place = (each.answer.revision, each.answer.turn)
                for name in (
                    self.themes.get(place, ())
                    if field == THEME
                    else filter(None, [self._details[place[0]].group(field)])
                ):
                    groups[name].append(each)
            breakdowns[field] = {
                name: self._estimates(metric, self._by_person(groups[name]))
                for name in sorted(groups, key=natural_order)
            }
        return Result(
            metric,
            standing,
            self._estimates(metric, people),
            scored,
            _tests(metric, self._by_person(values, by_split=True)),
            breakdowns,
        )

    def _by_person(self, values: Iterable[_Value], by_split: bool = False) -> dict[str, dict[str, float]]:
        """For each method, each person's mean."""
        found = {method: defaultdict[str, list[float]](list) for method in self.methods}
        for method, answer, value in values:
            if value is not None:
                found[method][answer.subject if by_split else self.people[answer.subject]].append(value)
        return {method: {person: fmean(own) for person, own in people.items()} for method, people in found.items()}

    def _estimates(self, metric: Metric, people: Mapping[str, Mapping[str, float]]) -> dict[str, Estimate]:
        return {
            m: mean(list(own.values()), list(own), metric.bounds)
            if own
            else Estimate(None, reason=Undefined.NOT_SCORED)
            for m, own in people.items()
        }


def _tests(metric: Metric, people: Mapping[str, Mapping[str, float]]) -> tuple[Test, ...]:
    width, found = metric.bounds[1] - metric.bounds[0], []
    for first, second in combinations(people, 2):
        if len(both := sorted(people[first].keys() & people[second].keys())) > 1:
            differences = [people[first][person] - people[second][person] for person in both]
            found.append((first, second, mean(differences, both, (-width, width)), sign_flip(differences)))
    return tuple(
        Test(*entry, adjusted) for entry, adjusted in zip(found, holm([entry[3] for entry in found]), strict=True)
    )


def _themes(project: Project, revisions: Iterable[str]) -> tuple[str, dict[tuple[str, int], tuple[str, ...]]]:
    """The latest judge to try the latest list, and its tags. With none, the tags that came with the answers."""
    wanted = set(revisions)
    for study in reversed(hidden_studies.under(project, [THEMES])):
        given = hidden_studies.answers(project, study)
        if not any(key.partition("/")[0] in wanted for key in hidden_studies.items_of(project, study)):
            continue
        for judge in hidden_studies.judges_of(project, [THEMES]):
            tags = ((key.split("/"), _value(answers, THEME)) for key, (_, answers) in given[judge.rater.id].items())
            if calls.last_kind(project.db, study.id, judge.rater.id):
                return judge.rater.name, {
                    (r, int(turn)): (tag,) for (r, turn), tag in tags if r in wanted and isinstance(tag, str)
                }
    tagged = (
        (r, pair)
        for r in wanted
        for pair in pairs_of(transcripts.turns(project.db, r))
        if isinstance(pair.metadata.get("tags"), list)
    )
    return "", {
        (r, pair.first_turn): tuple(dict.fromkeys(map(str, pair.metadata["tags"])))
        for r, pair in tagged
        if pair.metadata["tags"]
    }


def _cautions(tried: Sequence[Tried], tables: _Tables, rejected: int) -> Iterator[str]:
    if short := [quoted(each.label) for each in tried if not each.simulation.is_finished]:
        yield (
            f"Some questions have no answer under {listed(short)}, so their means are of other questions than the rest."
        )
    shared = set.intersection(*(set(each.answers) for each in tried))
    if uneven := sorted({name for subject, name in tables.names.items() if subject not in shared}):
        yield (
            f"The methods were not all run on the same interviews of {listed(uneven, limit=6)}. A test uses the people "
            "that its two methods share on the same split."
        )
    if tables.tagger and (untagged := len({(a.revision, a.turn) for _, a in tables.answers} - tables.themes.keys())):
        yield f"Left out of the themes, having no tag from {quoted(tables.tagger)}: {plural(untagged, 'pair')}."
    if (people := len(set(tables.people.values()))) < FEW_CLUSTERS:
        hopeless = " Under six, no difference can be significant." * (people < 6 and len(tried) > 1)
        yield f"With {plural(people, 'person', 'people')}, the intervals are rough.{hopeless}"
    if rejected:
        yield f"Left out of knowledge, as rejected by reviewers: {plural(rejected, 'question')}."


def _malformed(quizzed: Iterable[tuple[str, Answered]]) -> Iterator[str]:
    if counts := Counter(method for method, answer in quizzed if answer.quiz == fidelity.MALFORMED):
        each = listed(f"{count:,} under {quoted(method)}" for method, count in counts.items())
        yield f"Quiz replies that named no one option, and so count as wrong: {each}."


def write(comparison: Comparison, path: Path) -> list[Path]:
    return report_files.write(path, lambda: comparison_report(comparison), lambda: comparison_json(comparison))
