"""A judge's worked examples: which items may be one, and choosing them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from earwitness.domain.errors import InputError
from earwitness.domain.judges import examples as choosing
from earwitness.domain.judges.examples import Candidate
from earwitness.domain.judges.judge import MOST_EXAMPLES, Example, ExampleAnswer, JudgeSettings
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.study import Split, Study
from earwitness.domain.team.final_labels import Basis, Label
from earwitness.domain.words import count_words, plural, quoted
from earwitness.store.studies import studies
from earwitness.workflows.judges import judges
from earwitness.workflows.judges.shown_examples import HeldBack, interview_of
from earwitness.workflows.project import Project
from earwitness.workflows.team import labels


def tuning_labels(project: Project, study: Study, found: Sequence[Label]) -> list[Label]:
    """Returns those of a study's final labels that are not on its test split."""
    sources = studies.sources(project.db, study.id)
    return [label for label in found if label.item in sources and sources[label.item].split is not Split.TEST]


def sendable(project: Project, study: Study, items: Collection[str]) -> dict[str, BlindView]:
    """Returns the text of those items that a model may be taught from.

    They have text, and neither that text nor their interview, or a copy of it, is on the test split.
    """
    db = project.db
    sources = studies.sources(db, study.id)
    held_back = HeldBack(project, study)
    found = {}
    for item, source in sources.items():
        if item in items and source.split is not Split.TEST:
            view = studies.item(db, item).view
            if source.parts[0].revision and view.rated_text(0) and not held_back.has(source, view):
                found[item] = view
    return found


def example_of(project: Project, item: str, found: Sequence[Label]) -> Example:
    """Returns an item as an example, with those of these final labels that are its own and are not open."""
    answers = []
    for label in sorted((label for label in found if label.item == item), key=lambda label: label.slot):
        if label.value is not None:
            answers.append(ExampleAnswer(label.slot.criterion, label.slot.turn, label.slot.facet, label.value))
    revisions = [part.revision or "" for part in studies.source(project.db, item).parts]
    return Example(item, tuple(answers), *revisions)


def candidates(project: Project, study: Study, found: Sequence[Label], judge: str = "") -> list[Candidate]:
    """Returns the items that can be examples, given the study's final labels, with the named judge's mistakes."""
    by_item = defaultdict(list)
    for label in found:
        if label.value is not None:
            by_item[label.item].append(label)
    sources = studies.sources(project.db, study.id)
    offered = []
    for item, view in sendable(project, study, by_item).items():
        mistakes = set()
        for label in by_item[item]:
            for opinion in label.judges:
                if label.value is not None and opinion.rater == judge and opinion.value != label.value:
                    mistakes.add((label.slot.criterion, label.value, opinion.value))
        is_clear = all(label.basis is not Basis.CONSENSUS for label in by_item[item])
        example = example_of(project, item, by_item[item])
        words = count_words(view.rated_text(0))
        offered.append(Candidate(example, interview_of(sources[item]), frozenset(mistakes), is_clear, words))
    return offered


def chosen(
    project: Project,
    study: Study,
    settings: JudgeSettings,
    count: int | None,
    items: Sequence[str] = (),
    judge: str = "",
    progress: Progress = QUIETLY,
) -> tuple[Example, ...]:
    """Returns the examples for a judge with these settings: the items named, and then others up to `count` in all.

    Given only a count, a judge that is otherwise the same and has that many keeps them, so that the same command
    resumes it. The mistakes to cover are those of the judge with these settings and no examples, or else of `judge`.
    """
    wanted = max(count or 0, len(set(items)))
    if not wanted:
        return ()
    if not any(criterion.level for criterion in study.rubric.criteria):
        raise InputError(
            "Worked examples show a judge people's scores, and this rubric has none. To show it passages, give the "
            "codes examples in the codebook."
        )
    bare = replace(settings, examples=())
    alike = {}
    for each in judges.all_judges(project):
        if each.settings and replace(each.settings, examples=()) == bare:
            alike[each.settings.examples] = each.rater.name
    if not items:
        for known in (settings.examples, *reversed(alike)):
            if len(known) == wanted and all(studies.study_of(project.db, each.item) == study.id for each in known):
                return known
    offered = candidates(project, study, labels.of(project, study, progress), alike.get((), judge))
    return picked(offered, wanted, items)


def picked(offered: Sequence[Candidate], count: int, items: Sequence[str] = ()) -> tuple[Example, ...]:
    """Returns the examples for the items named, and then the best of the others up to `count` in all."""
    if count > MOST_EXAMPLES:
        raise InputError(f"A judge can have at most {MOST_EXAMPLES} examples.")
    by_item = {each.example.item: each.example for each in offered}
    for item in items:
        if item not in by_item:
            raise InputError(
                f"The item {quoted(item)} cannot be an example. An example is a tuning item with a final label, and "
                "with text that is not also in the test split."
            )
    if len(offered) < count:
        raise InputError(
            f"Only {plural(len(offered), 'tuning item has', 'tuning items have')} text and a final label, which is "
            f"too few for {plural(count, 'example')}. People must rate more items first."
        )
    named = tuple(by_item[item] for item in dict.fromkeys(items))
    return choosing.choose(offered, count, named)
