"""What marks each group's text in a study: the figures, and for someone who may see them, the words."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from earwitness.analysis import evidence as figures
from earwitness.analysis.evidence import Coded
from earwitness.analysis.grouping import grouping
from earwitness.analysis.marked_phrases import MarkedTurn, phrases
from earwitness.domain.agreement.anonymity import Aliases
from earwitness.domain.document import ReportOptions
from earwitness.domain.passages.evidence import CodeEvidence, Evidence, Example
from earwitness.domain.passages.passage import Passage
from earwitness.domain.passages.retrieved import Mark, Source, gathered
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import PEERS
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Study
from earwitness.domain.words import cut_at_a_word, tokens
from earwitness.reports.evidence import parts
from earwitness.store.rating import raters
from earwitness.store.studies import studies
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.passages import marked, viewing
from earwitness.workflows.project import Project
from earwitness.workflows.rating import study_ratings

__all__ = ["StudyEvidence", "of_study", "parts"]

_CODES_SEARCHED = 3
_PHRASES = 8  # for each group
_EXAMPLES = 3  # for each group
_LONGEST_EXAMPLE = 300  # characters


class StudyEvidence:
    """A study's passages by group, for one viewer."""

    def __init__(
        self,
        project: Project,
        study: Study,
        table: RatingsTable,
        viewer: str,
        options: ReportOptions,
        aliases: Aliases,
        progress: Progress = QUIETLY,
        criteria: Sequence[Criterion] = (),
    ) -> None:
        """Works out the figures for these criteria, or for all that mark passages. `table` has the `aliases`."""
        self._project = project
        self._study = study
        self._viewer = viewer
        self._aliases = aliases
        self._progress = progress
        self._found: list[tuple[Evidence, list[Coded]]] = []
        self._held: frozenset[str] = frozenset()
        criteria = criteria or marked.passage_criteria(study)
        if not criteria or not (options.by or viewing.compares_groups(study)):
            return
        limits = viewing.limits(project, study, viewer)
        self._held = limits.held_items
        known = raters.find(project.db, viewer)
        # Someone who could watch the groups' figures move would learn the group of each item that they rate.
        without = aliases.name(known.name) if known and limits.is_rating else ""
        by = grouping(table, options.by)
        for criterion in criteria:
            for field in by.shown if options.by else by.shown[:1]:
                progress.report("Comparing the groups' passages")
                answers = figures.counted(table, criterion, by.values[field], without)
                if found := figures.evidence(answers, criterion, field, progress):
                    self._found.append((replace(found, is_held_back=limits.is_rating), answers))

    def figures(self) -> list[Evidence]:
        """Returns the evidence without any of the items' words."""
        return [found for found, _ in self._found]

    def with_words(self) -> list[Evidence]:
        """Returns it with phrases and quotations for the leading codes, and records that the viewer has seen those."""
        return [found if found.is_held_back else self._searched(found, answers) for found, answers in self._found]

    def _searched(self, found: Evidence, answers: Sequence[Coded]) -> Evidence:
        db = self._project.db
        origins = studies.sources(db, self._study.id)
        is_numbered = not self._study.plan.kind.has_prepared_items
        by_item = defaultdict(list)
        for answer in answers:
            if answer.group and answer.item not in self._held:
                by_item[answer.item].append(answer)
        coded = []
        for number, (item, own) in enumerate(by_item.items(), 1):
            origin = origins[item]
            source = Source(item, number, studies.item(db, item).view, origin.dataset, origin.transcript)
            coded.append((source._replace(first_turn=origin.first_turn if is_numbered else 0), own))
        searched = {
            code.value: self._of_code(found, code, pair, coded) for code, pair in found.leading(_CODES_SEARCHED)
        }
        return replace(found, codes=tuple(searched.get(code.value, code) for code in found.codes))

    def _of_code(
        self, found: Evidence, code: CodeEvidence, pair: tuple[str, str], coded: Sequence[tuple[Source, list[Coded]]]
    ) -> CodeEvidence:
        values = self._study.rubric.criterion(found.criterion).codebook.with_children(code.value)
        turns = []
        marks = defaultdict(list)
        for source, answers in coded:
            first = answers[0]
            by_turn: dict[int, list[Passage]] = defaultdict(list)
            for answer in answers:
                for each in answer.passages:
                    whole = answer.shape.on_whole_words(each) if each.code in values else None
                    if whole:
                        by_turn[whole.turn].append(whole)
                        mark = Mark(source.number, whole.turn, "", whole.start, whole.end, code.value, answer.rater)
                        marks[first.group].append(mark)
            for number, shape in first.shape.turns.items():
                text = source.view.rated_text(number)
                turns.append(MarkedTurn(first.group, first.interview, text, shape, by_turn[number]))
        sources = {source.number: source for source, _ in coded}
        quoted: list[tuple[str, Example]] = []
        for group in pair:
            quoted += _examples(group, marks[group], sources, self._aliases.text)
        disagreements.note_seen(self._project, self._study, self._viewer, PEERS, {item for item, _ in quoted})
        has_both = {turn.group for turn in turns}.issuperset(pair)
        recurring = phrases(turns, pair, _PHRASES, self._progress) if has_both else []
        examples = tuple(example for _, example in quoted)
        return replace(code, phrases=tuple(recurring), examples=examples, was_searched=True)


def _examples(
    group: str, marks: Sequence[Mark], sources: dict[int, Source], disclosed: Callable[[str], str]
) -> list[tuple[str, Example]]:
    """Returns the quotations that the most people marked, each with its item. No two share words or an interview."""
    found: dict[tuple[str, str], tuple[str, Example]] = {}
    for quotation in sorted(gathered(marks), key=lambda each: -len({mark.rater for mark in each.marks})):
        source = sources[quotation.source]
        words = source.view.rated_text(quotation.turn)[quotation.start : quotation.end]
        place = disclosed(source.place(quotation.turn))
        example = Example(group, cut_at_a_word(words, _LONGEST_EXAMPLE), place, quotation.raters())
        if all(tokens(example.text) != tokens(other.text) for _, other in found.values()):
            found.setdefault((source.dataset, source.transcript), (source.item, example))
        if len(found) == _EXAMPLES:
            break
    return list(found.values())


def of_study(
    project: Project, study: Study, criterion: Criterion, viewer: str = "", progress: Progress = QUIETLY
) -> list[Evidence]:
    """Returns one criterion's evidence by the field that the study compares, with its words."""
    table = study_ratings.table(project, study, progress)
    return StudyEvidence(project, study, table, viewer, ReportOptions(), Aliases(), progress, [criterion]).with_words()
