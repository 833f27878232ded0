"""What judges and people are shown of simulated answers. Nothing in it says which method made one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from earwitness.domain.errors import InputError
from earwitness.domain.fidelity import ANSWER, CORRECT, LETTERS, PERSONALITY, REVIEW, THEMES
from earwitness.domain.item import BlindTurn, BlindView, Block, Origins
from earwitness.domain.pairs import Pair
from earwitness.domain.persona import SYSTEM, Answered, PersonaPlan, answer_key, collection_key
from earwitness.domain.rubric import Option, Rubric, with_keys
from earwitness.domain.simulation import Simulation
from earwitness.domain.transcript import Role
from earwitness.domain.words import listed, name_key, quoted
from earwitness.store import subjects
from earwitness.workflows import hidden_studies, rubrics
from earwitness.workflows.hidden_studies import Piece
from earwitness.workflows.project import Project
from earwitness.workflows.simulate import runs
from earwitness.workflows.simulate.subjects import Material

WHAT = {
    ANSWER: "simulated answers",
    PERSONALITY: "collections of answers",
    THEMES: "held-out answers",
    REVIEW: "multiple-choice questions",
}
NO_SUMMARY = "None was given."


@dataclass(frozen=True)
class Tried:
    """One method's simulation."""

    project: Project
    label: str
    simulation: Simulation
    plan: PersonaPlan

    @cached_property
    def answers(self) -> dict[str, list[Answered]]:
        """By subject."""
        found: dict[str, list[Answered]] = {}
        for answer in subjects.answers(self.project.db, self.simulation.id):
            found.setdefault(answer.subject, []).append(answer)
        return found

    @cached_property
    def whole(self) -> set[str]:
        """The subjects whose questions it has all answered."""
        ties = subjects.ties(self.project.db, self.simulation.id)
        short = (
            each for each in runs.conversations(self.project, self.simulation.id) if each.is_due and each.id in ties
        )
        return self.answers.keys() - {ties[each.id][0] for each in short}


def sources(project: Project) -> list[str]:
    """The datasets that people have been simulated from, the latest first."""
    return list(
        dict.fromkeys(PersonaPlan.from_json(s.plan).source for s in runs.all_simulations(project) if s.system == SYSTEM)
    )


def tried_on(project: Project, source: str) -> list[Tried]:
    """With no `source`, the latest."""
    known = sources(project)
    if not (found := [name for name in known if name_key(source) in ("", name_key(name))]):
        raise InputError(
            f"Nobody has been simulated{f' from {quoted(source)}' * bool(source)}."
            + f" They have from {listed(map(quoted, known))}." * bool(known)
        )
    plans = [(s, PersonaPlan.from_json(s.plan)) for s in reversed(runs.all_simulations(project)) if s.system == SYSTEM]
    own, seen = [(s, plan) for s, plan in plans if plan.source == found[0]], list[str]()
    has_one_model = len({plan.model.name for _, plan in own if plan.model}) < 2
    tried = []
    for simulation, plan in own:
        seen.append(label := plan.label + ("" if has_one_model or not plan.model else f", {plan.model.name}"))
        tried.append(Tried(project, label + f" ({seen.count(label)})" * (seen.count(label) > 1), simulation, plan))
    return tried


def subjects_of(tried: Sequence[Tried]) -> list[str]:
    return list(dict.fromkeys(subject for each in tried for subject in each.answers))


def latest_themes(project: Project) -> Rubric:
    tagged = hidden_studies.under(project, [THEMES])
    return tagged[-1].rubric if tagged else rubrics.load(THEMES)


def themes_rubric(themes: Sequence[str]) -> Rubric:
    """With none, the built-in four."""
    rubric, names = rubrics.load(THEMES), list(dict.fromkeys(filter(None, map(str.strip, themes))))
    if len(names) == 1:
        raise InputError("Give two or more themes.")
    (criterion,) = rubric.criteria
    if not names or names == [option.value for option in criterion.options]:
        return rubric
    return replace(
        rubric, criteria=(replace(criterion, options=with_keys(tuple(Option(n, n) for n in names), criterion.scale)),)
    )


def pair_key(revision: str, turn: int) -> str:
    return f"{revision}/{turn}"


def _question(pair: Pair) -> Block:
    return Block("question", (BlindTurn(Role.INTERVIEWER, pair.question),))


def _origins(revision: str, pair: Pair, key: str, method: str = "") -> Origins:
    return Origins(revision, pair.first_turn, pair.last_turn, method, key)


def _answered(
    project: Project, material: Material, answers: Sequence[Answered]
) -> Iterator[tuple[Answered, Pair, str]]:
    real = {(revision, pair.first_turn): pair for revision, pairs in material.real.items() for pair in pairs}
    for conversation, own in groupby(answers, attrgetter("conversation")):
        said = subjects.texts(project.db, conversation)
        yield from ((answer, real[answer.revision, answer.turn], said[answer.turn]) for answer in own)


def of(project: Project, tried: Sequence[Tried], rubric: str, needs_summary: bool = False) -> Iterator[Piece]:
    for subject in subjects_of(tried):
        material, summary = Material(project, subject), subjects.summary(project.db, subject)
        answered = [(each, list(_answered(project, material, each.answers.get(subject, ())))) for each in tried]
        asked = {(answer.revision, pair.first_turn): pair for _, own in answered for answer, pair, _ in own}
        if rubric == ANSWER and (summary or not needs_summary):
            for each, own in answered:
                for answer, pair, text in own:
                    sides = (Block("real answer", text=pair.answer), Block("generated answer", text=text))
                    view = BlindView((_question(pair), *sides, Block("fact summary", text=summary or NO_SUMMARY)))
                    yield view, _origins(answer.revision, pair, answer_key(answer.id, bool(summary)), each.label)
        elif rubric == PERSONALITY:
            collections = {
                collection_key(subject, e.simulation.id): [text for *_, text in own]
                for e, own in answered
                if subject in e.whole
            }
            real = {collection_key(subject): [pair.answer for pair in asked.values()]} if collections else {}
            (revision, _), first = next(iter(asked.items()))
            for key, texts in (real | collections).items():
                yield (
                    BlindView((Block("answers", tuple(BlindTurn(Role.PARTICIPANT, text) for text in texts)),)),
                    _origins(revision, first, key),
                )
        elif rubric == THEMES:
            for (revision, turn), pair in asked.items():
                turns = (BlindTurn(Role.INTERVIEWER, pair.question), BlindTurn(Role.PARTICIPANT, pair.answer))
                yield BlindView((Block("excerpt", turns),)), _origins(revision, pair, pair_key(revision, turn))
        elif rubric == REVIEW:
            for place, made in subjects.questions(project.db, subject).items():
                if made.text and place in asked:
                    right = LETTERS[[kind for kind, _ in made.options].index(CORRECT)]
                    shown = Block(
                        "multiple-choice question", text=f"{made.text}\n\n{made.listing}\n\nMarked as right: {right}"
                    )
                    view = BlindView((_question(asked[place]), Block("real answer", text=asked[place].answer), shown))
                    yield view, _origins(made.revision, asked[place], made.id)
