"""Making a calibrated judge or a panel, and giving it the scores that follow from its sources' with no calls."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from earwitness.domain.errors import InputError
from earwitness.domain.judges.derived import (
    ENOUGH_TO_CALIBRATE,
    FEWEST_TO_CALIBRATE,
    Recipe,
    ScoreMap,
    in_order,
    panel_answer,
    quantile_map,
)
from earwitness.domain.judges.judge import Judge, Scope
from earwitness.domain.pairs.both_orders import holds_orders
from earwitness.domain.pairs.sides import Orders
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import Action, Answer, RaterKind, Slot, Status, undisputed
from earwitness.domain.rating.values import Point
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Split, Study, StudyKind
from earwitness.domain.words import clean_name, listed, plural, quoted
from earwitness.store.judges import judges as stored_judges
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.workflows.judges import examples, judges
from earwitness.workflows.judges.judging import JudgeOutcome
from earwitness.workflows.judges.shown_examples import interview_of
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.team import labels

_AT_A_TIME = 100


@dataclass(frozen=True)
class Made:
    judge: Judge
    warnings: tuple[str, ...] = ()


class _Evidence:
    """Each person's answer on the tuning items beside one judge's score, on one ordered criterion."""

    def __init__(self, criterion: Criterion) -> None:
        self.criterion = criterion
        self.units = 0
        self.judged: dict[str, Counter[Point]] = defaultdict(Counter)  # by interview
        self.people: dict[str, Counter[Point]] = defaultdict(Counter)

    @property
    def is_enough(self) -> bool:
        return self.units >= FEWEST_TO_CALIBRATE and len(self.judged) > 1

    def learnt(self, without: str = "") -> dict[Point, Point]:
        """Returns the map that the answers give, leaving out those of one interview."""
        judged: Counter[Point] = Counter()
        people: Counter[Point] = Counter()
        for interview in self.judged.keys() - {without}:
            judged.update(self.judged[interview])
            people.update(self.people[interview])
        return quantile_map(in_order(self.criterion), judged, people)


def _evidence(project: Project, study: Study, judge: str, progress: Progress) -> dict[str, _Evidence]:
    """Returns, for each ordered criterion, what there is to calibrate the named judge on."""
    found = {each.name: _Evidence(each) for each in study.rubric.criteria if each.level and each.level.is_ordered}
    sources = studies.sources(project.db, study.id)
    for label in examples.tuning_labels(project, study, labels.of(project, study, progress)):
        scores = [opinion.value for opinion in label.judges if opinion.rater == judge]
        if label.slot.criterion in found and scores and label.people:
            evidence = found[label.slot.criterion]
            interview = interview_of(sources[label.item])
            evidence.units += 1
            for opinion in label.people:
                evidence.judged[interview][cast(Point, scores[0])] += 1
                evidence.people[interview][cast(Point, opinion.value)] += 1
    return found


def calibrate(project: Project, study: Study, source: Judge, name: str = "", progress: Progress = QUIETLY) -> Made:
    """Makes a version of a judge whose scores are spread as people's are on the tuning items. It has no scores yet."""
    evidence = _evidence(project, study, source.rater.name, progress)
    if not evidence:
        raise InputError("Only scores on an ordered scale can be calibrated, and this rubric has none.")
    usable = {criterion: each for criterion, each in evidence.items() if each.is_enough}
    if not usable:
        raise InputError(
            f"Calibration needs {FEWEST_TO_CALIBRATE} tuning items, from two or more interviews, that both people and "
            f"{quoted(source.rater.name)} have scored."
        )
    warnings = []
    for each in evidence.values():
        if not each.is_enough:
            warnings.append(f"{quoted(each.criterion.label)} has too few answers to calibrate, and is left as it was.")
        elif each.units < ENOUGH_TO_CALIBRATE:
            warnings.append(f"{quoted(each.criterion.label)} is calibrated on only {plural(each.units, 'answer')}.")
    maps = tuple(ScoreMap(criterion, tuple(each.learnt().items())) for criterion, each in usable.items())
    recipe = Recipe((source.rater.id,), study.id, maps)
    return Made(_enrol(project, study, recipe, name, f"{source.rater.name[:180]}, calibrated"), tuple(warnings))


def panel(project: Project, study: Study, members: Sequence[Judge], name: str = "") -> Made:
    """Makes a judge that gives the median or commonest answer of several. It has no scores yet."""
    ids = tuple(dict.fromkeys(member.rater.id for member in members))
    if len(ids) < 2:
        raise InputError("A panel needs two or more different judges.")
    if not any(criterion.level for criterion in study.rubric.criteria):
        raise InputError("A panel combines scores, and this study's rubric has none.")
    if idle := [each.rater.name for each in members if not studies.has_answered(project.db, study.id, each.rater.id)]:
        raise InputError(f"Not yet run on {quoted(study.name)}: {listed(map(quoted, idle))}.")
    warnings = []
    if len(ids) == 2:
        first = quoted(members[0].rater.name)
        warnings.append(f"Two judges can only agree or tie, so this panel answers as {first} does. Add a third.")
    return Made(_enrol(project, study, Recipe(ids), name, f"Panel of {len(ids)}"), tuple(warnings))


def _enrol(project: Project, study: Study, recipe: Recipe, name: str, usual_name: str) -> Judge:
    """Returns the judge that has this recipe, storing it if it is new."""
    project.require_whole()
    db = project.db
    with db.writing():
        for judge in judges.all_judges(project):
            if judge.recipe == recipe and name.strip() in ("", judge.rater.name):
                return judge
        own_name = judges.free_name(project, clean_name(name.strip() or usual_name, "judge"))
        rater = raters.add(db, own_name, RaterKind.JUDGE)
        stored_judges.add_version(db, rater.id, recipe.sources[0], recipe)
        made = judges.named(project, own_name)
        require_recipe(project, study, made)
        judges.keep_shown(project, study)
    return made


def derive(project: Project, study: Study, judge: Judge, scope: Scope, progress: Progress = QUIETLY) -> JudgeOutcome:
    """Scores the items in a scope that all of the judge's sources have tried. A score once given is not changed."""
    db = project.db
    recipe = require_recipe(project, study, judge)
    known = {each.rater.id: each for each in judges.all_judges(project)}
    for member in recipe.sources:
        if known[member].recipe:
            derive(project, study, known[member], scope, progress)
    scorer = _Scorer(project, study, judge, progress)
    everything = studies.sources(db, study.id, scope is Scope.DATASET, checks_too=True)
    tried = stored_judges.attempts(db, study.id, recipe.sources[0])  # Imported scores need no text.
    wanted = []
    for source in everything.values():
        if judges.covers(scope, source) and (judges.has_text(study, source) or (source.item, 1) in tried):
            wanted.append(source)
    if scope is Scope.TEST and not any(source.split is Split.TEST for source in wanted):
        raise InputError(f"{quoted(study.name)} has no test split.")
    done = stored_judges.attempts(db, study.id, judge.rater.id)
    waiting = [source for source in wanted if not done.get((source.item, 1))]
    for start in range(0, len(waiting), _AT_A_TIME):
        progress.report(f"Scoring as {quoted(judge.rater.name)}", start / len(waiting))
        with db.writing():
            for source in waiting[start : start + _AT_A_TIME]:
                if answers := scorer.answers(source):
                    Ledger(Queue(db, study.id, judge.rater.id), source.item).record(Action.JUDGE, answers)
        db.give_way()
    done = stored_judges.attempts(db, study.id, judge.rater.id)
    states = Counter(done.get((source.item, 1)) for source in wanted)
    warnings = []
    for name, member in zip(judge.made_from, recipe.sources, strict=True):
        scored = stored_judges.attempts(db, study.id, member)
        if lacking := sum(not scored.get((source.item, 1)) for source in wanted):
            warnings.append(f"{quoted(name)} has no score for {plural(lacking, 'item')}, and so nor has this judge.")
    return JudgeOutcome(judge.rater.name, states[True], states[False], states[None], warnings=tuple(warnings))


def require_recipe(project: Project, study: Study, judge: Judge) -> Recipe:
    """Returns a judge's recipe, or raises `InputError` if it cannot give further scores in this study."""
    assert judge.recipe is not None
    if None in judges.underlying(project, judge):
        raise InputError(f"{quoted(judge.rater.name)} can give no more scores: a judge that it needs has been deleted.")
    if judge.recipe.study not in ("", study.id):
        raise InputError(
            f"{quoted(judge.rater.name)} was calibrated in another study. Calibrate its judge in this one."
        )
    if study.plan.kind is StudyKind.SCREEN:
        raise InputError("The LLM screen takes a model's own scores.")
    return judge.recipe


class _Scorer:
    """Works out one derived judge's answers."""

    def __init__(self, project: Project, study: Study, judge: Judge, progress: Progress) -> None:
        assert judge.recipe is not None
        self._db = project.db
        self._study = study
        self._sources = dict(zip(judge.made_from, judge.recipe.sources, strict=True))
        self._maps = {each.criterion: dict(each.pairs) for each in judge.recipe.maps}
        self._evidence = _evidence(project, study, judge.made_from[0], progress) if self._maps else {}
        self._maps_without: dict[tuple[str, str], dict[Point, Point]] = {}

    def answers(self, source: ItemSource) -> dict[Slot, Answer]:
        """Returns its answers to an item: none until every source has tried it, and a failure where any failed."""
        by_slot: dict[Slot, dict[str, Answer]] = defaultdict(dict)
        for name, rater in self._sources.items():
            given = undisputed(ratings.of_item(self._db, self._study.id, source.item, rater))
            if not given:
                return {}
            for slot, answer in given.items():
                if slot.repeat == 1 and slot.criterion and self._study.rubric.criterion(slot.criterion).level:
                    by_slot[slot][name] = answer
        in_orders = {slot: by_slot.pop(slot) for slot in list(by_slot) if holds_orders(self._study.rubric, slot)}
        found = {slot: self._answer(slot, given, source) for slot, given in by_slot.items()}
        for slot, theirs in in_orders.items():
            if len(theirs) == len(self._sources) and all(answer.value for answer in theirs.values()):
                orders = self._in_both_orders(slot, theirs)
                found[slot] = Answer(Status.ANSWERED, orders.written())
                found[slot._replace(turn=0)] = found[slot._replace(turn=0)]._replace(value=orders.answer)
        return found

    def _in_both_orders(self, slot: Slot, given: Mapping[str, Answer]) -> Orders:
        """Returns the panel's answer in each order, so that it has a position bias to be tested as any judge has."""
        criterion = self._study.rubric.criterion(slot.criterion)
        as_shown, swapped = zip(*(str(answer.value).split() for answer in given.values()), strict=True)
        return Orders(str(panel_answer(criterion, as_shown)), str(panel_answer(criterion, swapped)))

    def _answer(self, slot: Slot, given: Mapping[str, Answer], source: ItemSource) -> Answer:
        criterion = self._study.rubric.criterion(slot.criterion)
        if lacking := [quoted(name) for name in self._sources if name not in given or not given[name].settles]:
            return Answer(Status.FAILED, None, f"No score from {listed(lacking)}.")
        said = "; ".join(f"{name}: {criterion.describe_answer(answer.value)}" for name, answer in given.items())
        values = [answer.value for answer in given.values() if answer.value is not None]
        if 2 * len(values) <= len(given):
            return Answer(Status.NOT_APPLICABLE, None, said)
        if slot.criterion not in self._maps:
            return Answer(Status.ANSWERED, panel_answer(criterion, values), said)
        moved = self._map_for(slot.criterion, source)[cast(Point, values[0])]
        return Answer(Status.ANSWERED, moved, f"{said}, before calibration")

    def _map_for(self, criterion: str, source: ItemSource) -> dict[Point, Point]:
        """Returns the map for an item. One that was learnt from its own interview would flatter the tuning figures."""
        evidence = self._evidence[criterion]
        interview = interview_of(source)
        if interview not in evidence.judged or len(evidence.judged) == 1:
            return self._maps[criterion]
        if (criterion, interview) not in self._maps_without:
            self._maps_without[criterion, interview] = evidence.learnt(without=interview)
        return self._maps_without[criterion, interview]
