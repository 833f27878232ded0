"""The agreement report as a document."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from earwitness.domain.agreement.disagreement import Case
from earwitness.domain.agreement.results import ESTIMATE_NAMES, EXCLUSION_NAMES, Analysis, CriterionResult
from earwitness.domain.document import Document, Excerpt, Figure, Paragraph, Part, Section, Table, Verbatim
from earwitness.domain.estimate import Estimate
from earwitness.domain.judges.judge import JudgeProgress
from earwitness.domain.studies.cues import Blinding
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import RaterProgress, Study, StudyKind
from earwitness.domain.team.final_labels import RULE, Basis
from earwitness.domain.words import listed, plural
from earwitness.reports import cells, groups, guesses, wording
from earwitness.reports.blinding import blinding_parts, blinding_sentence
from earwitness.reports.forest import forest_drawing
from earwitness.reports.judges import judge_cautions, judge_parts, judges_table
from earwitness.reports.method import method
from earwitness.reports.references import method_sections

_MOST_LABELS = 30
_FILLED_IN = "{guidelines} and {questions} were filled in from the rubric, and the item followed."

Cases = Mapping[tuple[str, str], Sequence[Case]]  # by criterion and judge, with no judge for those between people


@dataclass(frozen=True)
class StudyFacts:
    """What a report says of a study besides its analysis."""

    study: Study
    project: str
    notice: str
    design: tuple[tuple[str, str], ...]
    progress: tuple[RaterProgress, ...]
    warnings: tuple[str, ...]
    judges: tuple[JudgeProgress, ...]
    labels: Mapping[str, int]  # final labels, by how they were reached
    blinding: Blinding | None
    cautions: tuple[str, ...]
    signs: tuple[str, ...]  # of careless rating, each with the rater's name
    disclosed: Callable[[str], str]  # takes raters' names out of free text, if the report is anonymous


def agreement_report(facts: StudyFacts, analysis: Analysis, cases: Cases, quotes: bool) -> Document:
    """Returns the report on a study."""
    sections = list(_summary(analysis, _study_cautions(facts)))
    for result in analysis.criteria:
        question = facts.study.rubric.criterion(result.name).question
        asked = [Paragraph(question)] if question != result.label else []
        sections += _criterion_sections(result, asked, cases)
    sections += _study_sections(facts, quotes)
    sections.append(_exclusions(analysis, facts.signs))
    sections += method_sections(method(facts.study.plan, dict(facts.design)["Items"], analysis))
    subtitle = f"Study report · {facts.project} · {date.today().isoformat()}"
    return Document(facts.study.name, subtitle, facts.notice, tuple(sections))


def _study_cautions(facts: StudyFacts) -> list[str]:
    cautions = list(facts.cautions)
    if waiting := sum(entry.tally.pending for entry in facts.progress):
        total = sum(entry.tally.total for entry in facts.progress)
        cautions.append(
            f"Rating is not finished: {waiting:,} of {total:,} assignments {'is' if waiting == 1 else 'are'} open. "
            "Keep this report from anyone who has yet to rate."
        )
    if facts.signs:
        cautions.append("There are signs of careless rating. They are listed under Exclusions and cautions.")
    if facts.blinding and facts.blinding.is_leaky:
        cautions.append(blinding_sentence(facts.blinding))
    return cautions


def _study_sections(facts: StudyFacts, quotes: bool) -> Iterator[Section]:
    plan = facts.study.plan
    yield Section("The study", tuple(_design(facts)))
    if facts.blinding or plan.masks:
        yield Section("Blinding", tuple(blinding_parts(facts.blinding, plan)), level=2)
    if facts.labels.get(Basis.ADJUDICATED):
        yield Section("Final labels", tuple(_labels(facts.labels)), level=2)
    if plan.kind is not StudyKind.FROM_TABLE:
        yield Section("The rubric", tuple(_rubric(facts.study.rubric, quotes, facts.disclosed)), level=2)
    prompts = {}
    for entry in facts.judges:
        if settings := entry.judge.settings:
            prompts[settings.prompt_version] = settings.prompt
    if prompts and quotes:  # A tuned prompt may quote examples.
        shown = [Verbatim(f"Prompt {version}", facts.disclosed(text)) for version, text in prompts.items()]
        yield Section("Prompts", (Paragraph(_FILLED_IN), *shown), level=2)


def table_report(label: str, analysis: Analysis) -> Document:
    """Returns the report on ratings files alone."""
    sections = list(_summary(analysis, analysis.warnings))
    for result in analysis.criteria:
        sections += _criterion_sections(result, (), {})
    sections.append(_exclusions(analysis))
    sections += method_sections(method(None, "", analysis))
    return Document("Agreement report", f"{label} · {date.today().isoformat()}", "", tuple(sections))


def comparison_sentences(analysis: Analysis) -> list[str]:
    """Returns the conclusions on groups and on guesses. Guesses are reported only by whether they were right."""
    sentences: list[str] = []
    for result in analysis.criteria:
        if not result.guessing:
            sentences += groups.conclusions(result)
    return [*sentences, *guesses.conclusions(analysis)]


def comparison_sections(result: CriterionResult) -> Iterator[Section]:
    """Yields a section for the guesses, if there are any, and one for each field that groups are compared by."""
    if result.guessing:
        yield Section(f"{result.label}: right and wrong", tuple(guesses.parts(result)), level=2)
    for field in groups.fields(result):
        yield Section(f"{result.label} by {field}", tuple(groups.parts(result, field)), level=2)


def _criterion_sections(result: CriterionResult, lead: Sequence[Part], cases: Cases) -> Iterator[Section]:
    if compared := list(comparison_sections(result)):
        yield Section(result.label, tuple(lead))
        yield from compared
        yield Section(f"{result.label}: how far people agree", tuple(criterion_parts(result)), level=2)
    else:
        yield Section(result.label, (*lead, *criterion_parts(result)))
    if quoted := cases.get((result.name, "")):
        yield Section("Largest disagreements", tuple(map(_excerpt, quoted)), level=2)
    for judge in result.judges:
        yield Section(f"{judge.name} against people", tuple(judge_parts(result, judge)), level=2)
        if quoted := cases.get((result.name, judge.name)):
            yield Section(f"Where {judge.name} differs most", tuple(map(_excerpt, quoted)), level=2)


def _summary(analysis: Analysis, cautions: Sequence[str]) -> Iterator[Section]:
    parts: list[Part] = list(map(Paragraph, [*comparison_sentences(analysis), wording.headline(analysis)]))
    parts.append(Paragraph(f"{wording.basis(analysis)}. Brackets hold 95% intervals."))
    parts += [Paragraph(text, caution=True) for text in (*cautions, *judge_cautions(analysis))]
    yield Section("Conclusions", tuple(parts))
    if not analysis.criteria:
        return
    figures: list[Part] = []
    if any(_has_an_alpha(result) for result in analysis.criteria):
        caption = f"Krippendorff's α with 95% intervals. {wording.basis(analysis)}"
        figures.append(Figure(forest_drawing(analysis), "Agreement", caption))
    figures.append(summary_table(analysis))
    if analysis.judges:
        figures.append(judges_table(analysis.criteria))
    yield Section("Agreement", tuple(figures), level=2)


def _has_an_alpha(result: CriterionResult) -> bool:
    return result.alpha.value is not None or any(judge.alpha.value is not None for judge in result.judges)


def _left_out(analysis: Analysis) -> Part:
    rows = []
    for result in analysis.criteria:
        for key, name in EXCLUSION_NAMES.items():
            if key in result.excluded:
                rows.append((result.label, name.capitalize(), f"{result.excluded[key]:,}"))
    if not rows:
        return Paragraph("No person's answer was left out.")
    return Table("People's answers left out", ("Criterion", "Reason", "Answers"), tuple(rows))


def _criterion_cautions(analysis: Analysis) -> list[str]:
    """Lists each caution once: those on agreement with the criteria that they hold for, and then those on groups."""
    labels_of: dict[str, list[str]] = {}
    on_groups: list[str] = []
    for result in analysis.criteria:
        for text in result.cautions:
            labels_of.setdefault(text, []).append(result.label)
        for field in groups.fields(result):
            on_groups += groups.cautions(result, field)
    on_agreement = [f"{listed(labels)}: {text}" for text, labels in labels_of.items()]
    return [*on_agreement, *dict.fromkeys(on_groups)]


def _exclusions(analysis: Analysis, signs: Sequence[str] = ()) -> Section:
    parts = [_left_out(analysis)]
    if everyone := analysis.with_excluded:
        parts.append(Table("Excluded from the figures above", ("Rater", "Reason"), tuple(analysis.excluded.items())))
        parts.append(replace(summary_table(everyone), caption="With every rater"))
        if everyone.judges:
            parts.append(replace(judges_table(everyone.criteria), caption="Judges, against every rater"))
        parts += [Paragraph(f"With every rater: {text}") for text in comparison_sentences(everyone)]
    parts += [Paragraph(text, caution=True) for text in (*signs, *_criterion_cautions(analysis))]
    return Section("Exclusions and cautions", tuple(parts))


def summary_table(analysis: Analysis) -> Table:
    """Returns the main figures, with a row for each criterion."""
    rows = []
    for result in analysis.criteria:
        compared = plural(result.alpha.n, result.unit) if result.alpha.n else cells.BLANK
        figures = [_cell(name, result.estimates[name]) for name in ("alpha", "percent_agreement", "gwet_ac1")]
        rows.append((result.label, result.level.value, compared, str(len(result.raters)), *figures))
    header = ("Criterion", "Level", "Compared", "Raters", "α (95% interval)", "Percent agreement", "Gwet's AC1")
    return Table("", header, tuple(rows))


def criterion_parts(result: CriterionResult) -> list[Part]:
    """Describes agreement between people on one criterion, for the report and the window alike."""
    parts: list[Part] = [Paragraph(caution, caution=True) for caution in result.cautions]
    rows = tuple(
        (ESTIMATE_NAMES[name], _cell(name, estimate, reason=True), cells.size(estimate))
        for name, estimate in result.estimates.items()
    )
    parts.append(
        Table("Agreement between people", ("Statistic", "Value (95% interval)", f"{result.unit.capitalize()}s"), rows)
    )
    parts.append(_what_was_counted(result))
    if result.n_ratings:
        parts.append(_distribution(result))
    if result.pairs:
        parts += _pairs(result)
    if result.pairs_left_out:
        parts.append(Paragraph(f"Not shown: {plural(result.pairs_left_out, 'pair')} with less overlap."))
    if result.without_rater:
        without = tuple((name, str(e), cells.size(e)) for name, e in result.without_rater.items())
        parts.append(Table("Without each rater in turn", ("Without", "α (95% interval)", "n"), without))
    return parts


def _what_was_counted(result: CriterionResult) -> Paragraph:
    sentences = [
        f"{plural(result.n_ratings, 'answer')} on {plural(result.n_units, result.unit)}, at the {result.level} level."
    ]
    if how := wording.method(result.alpha, result.by_interview):
        sentences.append(f"Interval for α: {how}.")
    if left_out := wording.exclusions(result):
        sentences.append(left_out)
    return Paragraph(" ".join(sentences))


def _pairs(result: CriterionResult) -> Iterator[Part]:
    names = list(result.pairs[0].estimates)
    rows = []
    reasons = set()
    for pair in result.pairs:
        figures = [_cell(name, pair.estimates[name]) for name in names]
        rows.append((" and ".join(pair.raters), f"{pair.estimates[names[0]].n:,}", *figures))
        reasons |= {estimate.reason for estimate in pair.estimates.values() if estimate.reason}
    yield Table("Each pair of raters", ("Raters", "n", *(ESTIMATE_NAMES[name] for name in names)), tuple(rows))
    for reason in sorted(reasons):
        yield Paragraph(f"A pair's figure is undefined where {reason}.")


def _cell(name: str, estimate: Estimate, reason: bool = False) -> str:
    if estimate.value is None and not reason:
        return estimate.figure
    return cells.percent(estimate) if name == "percent_agreement" else str(estimate)


def _distribution(result: CriterionResult) -> Table:
    counts = list(result.distribution.items())
    caption = "Answers given"
    if len(counts) > _MOST_LABELS:
        counts = sorted(counts, key=lambda entry: -entry[1])[:_MOST_LABELS]
        caption = "The commonest answers"
    rows = tuple((label, f"{count:,}", f"{count / result.n_ratings:.0%}") for label, count in counts)
    return Table(caption, ("Answer", "Count", "Share"), rows)


def _excerpt(case: Case) -> Excerpt:
    answers = "; ".join(f"{rater}: {label}" for rater, label in case.disagreement.answers)
    if judge := case.disagreement.judge:
        answers += f". {judge.name}: {judge.label}"
        if judge.reason:
            answers += f" (“{judge.reason}”)"
    facet = f"{case.disagreement.facet} " if case.disagreement.facet else ""
    place = f". From item {case.disagreement.item}, of {plural(len(case.view.turns), 'turn')}."
    return Excerpt(case.line, facet + answers + place, case.view.turns, case.disagreement.turn)


def _design(facts: StudyFacts) -> Iterator[Part]:
    yield Table("", (), facts.design)
    yield from (Paragraph(warning, caution=True) for warning in facts.warnings)
    rows = tuple(
        (p.rater.name, p.rater.kind.value, f"{p.tally.done:,}", f"{p.tally.skipped:,}", f"{p.tally.pending:,}")
        for p in facts.progress
    )
    yield Table("Assigned raters", ("Rater", "Kind", "Rated", "Skipped", "Not yet rated"), rows)
    for entry in facts.judges:
        yield Table(f"The judge {entry.judge.rater.name}", (), tuple(entry.facts.items()))


def _rubric(rubric: Rubric, quotes: bool, disclosed: Callable[[str], str]) -> Iterator[Part]:
    """Describes the rubric. Its guidelines, help and anchors may quote examples, or name a rater."""
    if quotes and rubric.guidelines.strip():
        yield Verbatim("Guidelines", disclosed(re.sub("(?m)^# (.*)", r"\1:", rubric.guidelines.strip())))
    for criterion in rubric.criteria:
        options = []
        for option in criterion.options:
            anchor = f" ({option.anchor})" if option.anchor and quotes else ""
            options.append(f"{option.value}, {option.label}{anchor}")
        said = [f"{criterion.label}: {criterion.question}", criterion.help if quotes else "", "; ".join(options)]
        yield Paragraph(disclosed(" ".join(filter(None, said))))


def _labels(counts: Mapping[str, int]) -> Iterator[Part]:
    yield Paragraph(
        f"{RULE} The adjudicator could see every answer, a judge's too. No figure of agreement in this "
        "report uses them."
    )
    yield Table("", ("Reached by", "Labels"), tuple((basis.label, f"{counts.get(basis, 0):,}") for basis in Basis))
