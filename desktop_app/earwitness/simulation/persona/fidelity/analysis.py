"""The comparison of methods, from what judges have answered and simulations have chosen."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from earwitness.domain.estimate import FEW_CLUSTERS
from earwitness.domain.judges.judge import Judge
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import Answer, Slot
from earwitness.domain.simulation.fidelity import CORRECT, MALFORMED, REWARDS, Question
from earwitness.domain.simulation.persona import Answered, answer_key, collection_key
from earwitness.domain.words import listed, plural, quoted
from earwitness.simulation import hidden_studies, prepared_studies
from earwitness.simulation.hidden_studies import JudgeAnswers, value_of
from earwitness.simulation.judge_standing import standing_of
from earwitness.simulation.persona import run
from earwitness.simulation.persona.fidelity import metrics, rater_study, selection
from earwitness.simulation.persona.fidelity.estimates import AnswerScore, Estimator
from earwitness.simulation.persona.fidelity.metrics import ANSWER, CONTENT, CONTRADICTION, PERSONALITY, RUNS, TRAITS
from earwitness.simulation.persona.fidelity.report import document, headline, report_json, sections, summary_text
from earwitness.simulation.persona.fidelity.results import Comparison, MetricResult
from earwitness.simulation.persona.fidelity.selection import MethodRun
from earwitness.simulation.persona.real_interviews import leak_warnings
from earwitness.simulation.reporter import Reporter
from earwitness.store.simulation import subjects
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubrics

REPORTER = Reporter(headline, sections, summary_text, document, report_json)


def of(project: Project, source: str = "", by: Sequence[str] = (), progress: Progress = QUIETLY) -> Comparison:
    """It is broken down by theme, where there are any, and by each field in `by`."""
    progress.report("Comparing the methods")
    with project.db.reading():
        tried = selection.tried_on(project, source)
        tables = Estimator(project, tried, by)
        facts = [(each.label, _how_run(project, each)) for each in tried]
        answers, collections = (hidden_studies.answers(project, rubrics.load(name)) for name in (ANSWER, PERSONALITY))
        by_judge = {}
        for judge in reversed(hidden_studies.judges_of(project, (ANSWER, PERSONALITY))):
            progress.check()
            if results := tuple(_judged(project, judge, tables, answers[judge.rater.id], collections[judge.rater.id])):
                by_judge[judge.rater.name] = results
                facts.append((f"Judge {judge.rater.name}", str(judge.settings or "Imported")))
        if tables.tagger:
            facts.append(("Themes", f"Tagged by {tables.tagger}"))
        questions = {subject: subjects.questions(project.db, subject) for subject in tables.people}
        rejected = rater_study.rejected(project)
        quizzed = list(_quizzed(tables, questions, rejected)) if by_judge or any(questions.values()) else []
        left_out = sum(each.id in rejected for own in questions.values() for each in own.values())
        return Comparison(
            source=tried[0].plan.source,
            notice=project.notice,
            methods=tuple(tables.methods),
            people=len(set(tables.people.values())),
            by_judge=by_judge,
            knowledge=_knowledge(tables, quizzed) if quizzed else (),
            cautions=(*_cautions(tables, left_out), *_malformed(quizzed), *leak_warnings(project, tables.people)),
            fields=tables.fields,
            facts=tuple(facts),
            imported=tuple(each.label for each in tried if not each.plan.model),
        )


def _how_run(project: Project, tried: MethodRun) -> str:
    known = dict(run.facts(project, tried.simulation))
    return "; ".join(known[name] for name in ("Answers", "Retrieval") if name in known)


def _quizzed(
    tables: Estimator, questions: Mapping[str, Mapping[tuple[str, int], Question]], rejected: Collection[str]
) -> Iterator[tuple[str, Answered]]:
    """Each with its method. A question that could not be written counts, as missing."""
    for tried, answer in tables.answers:
        question = questions[answer.subject].get((answer.revision, answer.turn))
        if tried.plan.model and (question is None or (question.text and question.id not in rejected)):
            yield tried.label, answer


def _knowledge(tables: Estimator, quizzed: Sequence[tuple[str, Answered]]) -> tuple[MetricResult, MetricResult]:
    right = [AnswerScore(method, a, float(a.quiz == CORRECT) if a.quiz else None) for method, a in quizzed]
    rewards = [AnswerScore(method, a, REWARDS[a.quiz] if a.quiz else None) for method, a in quizzed]
    return tables.result(metrics.ACCURACY, right), tables.result(metrics.REWARD, rewards)


def _judged(
    project: Project, judge: Judge, tables: Estimator, answers: JudgeAnswers, collections: JudgeAnswers
) -> Iterator[MetricResult]:
    content, contradiction = list[AnswerScore](), list[AnswerScore]()
    for tried, answer in tables.answers:
        _, own = answers.get(answer_key(answer.id, True)) or answers.get(answer_key(answer.id, False)) or ("", {})
        score = value_of(own, CONTENT.criterion)
        label = value_of(own, CONTRADICTION.criterion)
        content.append(AnswerScore(tried.label, answer, score if isinstance(score, int) else None))
        contradiction.append(
            AnswerScore(tried.label, answer, None if label is None else float(label == "contradiction"))
        )
    by_metric = {CONTENT: content, CONTRADICTION: contradiction, TRAITS: list(_personalities(tables, collections))}
    # A judge that failed on every answer is still shown to have tried.
    has_tried = any(answer_key(answer.id, True) in answers for _, answer in tables.answers)
    verdicts = prepared_studies.verdicts(project, judge, (ANSWER, PERSONALITY))
    for metric, values in by_metric.items():
        if any(each.value is not None for each in values) or (metric is CONTENT and has_tried):
            asked = [metric.criterion] if metric.criterion else [c.name for c in rubrics.load(metric.rubric).criteria]
            found = [each for criterion in asked for each in verdicts[metric.rubric, criterion]]
            yield tables.result(metric, values, standing_of(found, asked))


def _personalities(tables: Estimator, collections: JudgeAnswers) -> Iterator[AnswerScore]:
    for tried in tables.tried:
        for subject, (first, *_) in tried.answers.items():
            keys = (collection_key(subject), collection_key(subject, tried.simulation.id))
            real, made = (_levels(collections[key][1]) if key in collections else [] for key in keys)
            yield AnswerScore(tried.label, first, metrics.personality_similarity(real, made) if real and made else None)


def _levels(answers: Mapping[Slot, Answer]) -> list[int]:
    """Empty unless all three runs gave every trait."""
    runs = [
        [value_of(answers, c.name, repeat + 1) for repeat in range(RUNS)] for c in rubrics.load(PERSONALITY).criteria
    ]
    levels = [[level for level in own if isinstance(level, int)] for own in runs]
    return [metrics.vote(own) for own in levels] if all(len(own) == RUNS for own in levels) else []


def _cautions(tables: Estimator, rejected: int) -> Iterator[str]:
    tried = tables.tried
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
    if counts := Counter(method for method, answer in quizzed if answer.quiz == MALFORMED):
        each = listed(f"{count:,} under {quoted(method)}" for method, count in counts.items())
        yield f"Quiz replies that named no one option, and so count as wrong: {each}."
