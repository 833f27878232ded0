"""Who rates what, and in which order."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from math import inf
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.studies.cues import Cue
from earwitness.domain.studies.rubric import Rubric, Target
from earwitness.domain.studies.study import DEFAULT_MARGIN, NO_COMPARISON, Plan, Unit
from earwitness.domain.words import clean_name, name_key, plural, quoted

NO_OVERLAP = "No item has two raters, so there will be no agreement to report."


def check_plan(plan: Plan) -> None:
    """Raises `InputError` if a setting of the plan is out of bounds."""
    if not plan.raters:
        raise InputError("A study needs at least one rater.")
    names = Counter(name_key(clean_name(name, "rater")) for name in plan.raters)
    for name in plan.raters:
        if names[name_key(name)] > 1:
            raise InputError(f"The rater {quoted(name)} is listed twice.")
    if plan.overlap is not None and not 1 <= plan.overlap <= len(plan.raters):
        raise InputError(f"An item cannot have {plural(plan.overlap, 'rater')} in a study with {len(plan.raters)}.")
    if not 0 <= plan.shared_percent <= 100:
        raise InputError("The share of items that several people rate must be from 0 to 100 percent.")
    if not 0 <= plan.test_percent < 100:
        raise InputError("The test split must be from 0 to 99 percent of the interviews.")
    if not 0 <= plan.epsilon <= 1:
        raise InputError("Epsilon must be from 0 to 1.")
    if not 0.001 <= plan.margin < inf:
        raise InputError("The equivalence margin must be a number of 0.001 or more.")
    if plan.unit.is_fixed and plan.compare not in (None, NO_COMPARISON):
        raise InputError(
            f"A study of {plan.unit}s is a random sample, and cannot be matched across groups. Compare nothing."
        )
    if plan.unit is not Unit.PAIR and (plan.tie is not None or plan.confidence):
        raise InputError("A tie and a rater's confidence can be asked for only in a study of pairs.")
    if plan.exchanges < 1 or (plan.items is not None and plan.items < 1):
        raise InputError("A study needs at least one item, of at least one exchange.")
    if plan.control_items is not None and not plan.control:
        raise InputError("Say where the control items come from: a dataset, or shuffled answers.")
    if plan.control_items is not None and plan.control_items < 2:
        raise InputError("A control group needs at least two items.")
    if plan.min_words < 0 or plan.max_words < 0:
        raise InputError("A number of words cannot be negative.")
    if 0 < plan.max_words < plan.min_words:
        raise InputError(f"No item can have at least {plan.min_words:,} words and at most {plan.max_words:,}.")
    if plan.skips_greetings and plan.unit in (Unit.INTERVIEW, Unit.CHUNK):
        why = "A whole interview has all its turns" if plan.unit is Unit.INTERVIEW else "Chunks are cut at fixed turns"
        raise InputError(f"{why}, so greetings and farewells cannot be left out. Keep them, or draw excerpts.")


def primary_of(rubric: Rubric, name: str) -> str:
    """Returns the rubric's own name for the primary criterion, or raises `InputError` if it cannot be that."""
    if not name:
        return ""
    criterion = rubric.criterion(name)
    if criterion.level is None:
        kind = "passages" if criterion.marks_passages else "free text"
        raise InputError(f"{quoted(criterion.name)} is answered in {kind}, so it cannot be the primary criterion.")
    return criterion.name


def check_fit(rubric: Rubric, plan: Plan) -> None:
    """Raises `InputError` if the plan's margin or masks make no sense with this rubric."""
    widths = []
    for criterion in rubric.criteria:
        numbers = [point for point in criterion.points if not isinstance(point, str)]
        if numbers and criterion.level and criterion.level.is_ordered:
            widths.append(max(numbers) - min(numbers))
    widest = max(widths, default=inf)
    if plan.margin >= widest and plan.margin != DEFAULT_MARGIN:
        raise InputError(f"A margin of {plan.margin:g} spans the whole scale, so any two groups would be equivalent.")
    if plan.control and all(criterion.marks_passages for criterion in rubric.criteria):
        raise InputError("Control items are compared on scores, and this rubric only marks passages.")
    if Cue.INTERVIEWER in plan.masks and any(c.target is Target.INTERVIEWER_TURN for c in rubric.criteria):
        raise InputError("This rubric asks about the interviewer's turns, so they cannot be hidden.")


def assign(groups: Sequence[str], plan: Plan) -> dict[str, list[int]]:
    """Returns each rater's queue, as indexes into `groups`, which holds the group of each item.

    The first items are the shared ones. Loads are level, overall and as far as possible within each group.
    """
    from earwitness.domain.studies.loads import Loads  # It loads NumPy, which the window starts without.

    queues: dict[str, list[int]] = {name: [] for name in plan.raters}
    names = list(queues)
    loads = Loads(len(names), Random(f"{plan.seed}/assign"))
    shared = round(len(groups) * plan.shared_percent / 100)
    overlap = plan.overlap or len(queues)
    for index, group in enumerate(groups):
        wanted = overlap if index < shared else 1
        for rater in loads.deal(group, wanted):
            queues[names[rater]].append(index)
    ordered: dict[str, list[int]] = {}
    taken = set[tuple[int, ...]]()
    for name, queue in queues.items():
        ordered[name] = own_order(queue, plan.seed, name, taken)
        taken.add(tuple(ordered[name]))
    return ordered


def with_controls(queues: Mapping[str, Sequence[int]], first: int, count: int, plan: Plan) -> dict[str, list[int]]:
    """Deals control items as the others are dealt, and puts each at a random place. They are numbered from `first`."""
    mixed = {name: list(queue) for name, queue in queues.items()}
    for name, indexes in assign([""] * count, plan).items():
        random = Random(f"{plan.seed}/controls/{name_key(name)}")
        for index in indexes:
            mixed[name].insert(random.randint(0, len(mixed[name])), first + index)
    return mixed


def own_order(items: Sequence[int], seed: int, rater: str, taken: Container[tuple[int, ...]] = ()) -> list[int]:
    """Returns a seeded order for one rater, unlike the others' unless there are too few items for that."""
    random = Random(f"{seed}/order/{name_key(rater)}")
    for _ in range(50):
        order = random.sample(items, len(items))
        if len(order) < 2 or tuple(order) not in taken:
            break
    return order
