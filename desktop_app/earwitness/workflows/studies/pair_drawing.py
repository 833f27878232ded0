"""Drawing pairs, and control pairs, from a project's interviews."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from random import Random
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.pairs import draw as pair_draw
from earwitness.domain.pairs.controls import ControlPair, facing
from earwitness.domain.pairs.drawn_pair import DrawnPair, length_ratio, sides_of
from earwitness.domain.pairs.pairing import FreeTurns, Material
from earwitness.domain.pairs.preference import FEWEST_PAIRINGS
from earwitness.domain.pairs.questions import Question, questions
from earwitness.domain.pairs.sides import HUMAN
from earwitness.domain.progress import Progress
from earwitness.domain.studies.controls import ControlItem, usual_count
from earwitness.domain.studies.draw import NOTICEABLE
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import NO_COMPARISON, SHUFFLED, Plan
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import count_words, listed, name_key, plural, quoted
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.studies import control_group
from earwitness.workflows.studies.eligible_interviews import Eligible, comparable_fields
from earwitness.workflows.studies.unused_turns import UsedTurns
from earwitness.workflows.transcripts import browsing

_SHRINK = 0.9  # of a sample, each time that it leaves too little for the controls


class Drawing(NamedTuple):
    pairs: list[DrawnPair]
    controls: list[ControlPair]
    warnings: list[str]


class PairSource:
    """The interviews that a study's pairs can come from. Where a criterion has a right answer, one side must be it."""

    def __init__(self, project: Project, rubric: Rubric, plan: Plan, found: Eligible, progress: Progress) -> None:
        if found.compared == NO_COMPARISON:
            others = listed(comparable_fields(project, plan.datasets, plan.unit), "or") or "none"
            raise InputError(
                f"The two sides of a pair come from different groups, so a field must be compared. "
                f"Fields that can be: {others}."
            )
        self._project = project
        self._plan = plan
        self._progress = progress
        self._details = {summary.revision: summary.details for summary in browsing.each_summary(project)}
        self._questions: dict[Interview, list[Question]] = {}
        self._poor_ran_out = False  # whether the control dataset had too little for the last draw
        self.interviews = found.interviews
        self.warnings: list[str] = []
        answers = {each.right_answer for each in rubric.criteria if each.chooses_a_side} - {""}
        self._asks_for_a_person = HUMAN in answers
        self._right: set[str] = set()  # the systems that are a right answer
        if self._asks_for_a_person:
            self._right = self._human_systems(found.compared)
        systems = sorted({interview.group for interview in self.interviews})
        for answer in sorted(answers - {HUMAN}):
            if answer not in systems:
                raise InputError(
                    f"The rubric's right answer is {quoted(answer)}, but the values of {quoted(found.compared)} are "
                    f"{listed(map(quoted, systems))}."
                )
        if len(answers) == 1 and not self._asks_for_a_person:
            self._right = answers

    def _origin(self, interview: Interview) -> Origin:
        return self._details[interview.revision].origin

    def _human_systems(self, field: str) -> set[str]:
        """Leaves out the interviews of unknown origin, and returns the systems whose participants are people."""
        known = [each for each in self.interviews if self._origin(each) is not Origin.UNKNOWN]
        if unknown := len(self.interviews) - len(known):
            self.warnings.append(f"Left out: {plural(unknown, 'transcript')} with no known origin.")
        self.interviews = known
        origins = defaultdict(set)
        for interview in known:
            origins[self._origin(interview)].add(interview.group)
        need = "This rubric asks which side is human, so each pair needs a human side and a generated one"
        for origin in (Origin.HUMAN, Origin.GENERATED):
            if not origins[origin]:
                raise InputError(f"{need}, but no {origin} transcript here has a value for {quoted(field)}.")
        if mixed := sorted(origins[Origin.HUMAN] & origins[Origin.GENERATED]):
            raise InputError(
                f"{need}, but the {field} {quoted(mixed[0])} has transcripts of both kinds. "
                "Compare origin or generator."
            )
        return origins[Origin.HUMAN]

    def _questions_of(self, interview: Interview) -> list[Question]:
        if interview not in self._questions:
            self._progress.check()
            self._questions[interview] = questions(interview, transcripts.turns(self._project.db, interview.revision))
        return self._questions[interview]

    def material(self, used: UsedTurns) -> Material:
        """Returns the interviews as a draw takes them."""
        topics = {each: name_key(self._details[each.revision].topic) for each in self.interviews}
        return Material(self.interviews, topics.__getitem__, self._questions_of, used.of)

    def first_draw(self) -> Drawing:
        """Draws a new study's pairs and then its control pairs. A study of no set size leaves room for those."""
        plan = self._plan
        material = self.material(UsedTurns(self._project))
        pairs, warnings = pair_draw.draw(material, plan, self._right)
        if not plan.control:
            return Drawing(pairs, [], [*self.warnings, *warnings])
        meetings = len({frozenset(pair.systems) for pair in pairs})
        while True:
            wanted = plan.control_items or usual_count(len(pairs))
            controls = self.controls(pairs, UsedTurns(self._project), wanted)
            smaller = int(len(pairs) * _SHRINK) // meetings * meetings
            if len(controls) == wanted or plan.items is not None or smaller < wanted or self._poor_ran_out:
                break
            pairs, warnings = pair_draw.draw(material, replace(plan, items=smaller), self._right)
            warnings.insert(0, f"The material allows {plural(smaller, 'pair')} beside the control pairs.")
        if len(controls) < (wanted if plan.control_items else 2):
            cause = "The turns that the sample leaves unused are"
            remedy = "Ask for fewer pairs, or import more interviews."
            if self._poor_ran_out:
                cause = f"What {quoted(plan.control)} has, apart from copies of the study's own interviews, is"
                remedy = "Ask for fewer control pairs, or import more interviews into it."
            raise InputError(f"{cause} enough for {len(controls):,} of the {wanted:,} control pairs. {remedy}")
        return Drawing(pairs, controls, [*self.warnings, *warnings, *self.control_warnings(controls, wanted)])

    def controls(self, pairs: Sequence[DrawnPair], used: UsedTurns, count: int) -> list[ControlPair]:
        """Draws up to `count` control pairs that share no turn with anything used. The pairs are added to `used`.

        The sound side is always the right answer, so where the rubric has one it comes from that system.
        """
        plan = self._plan
        if not plan.control or not count:
            return []
        sound = [each for each in self.interviews if not self._right or each.group in self._right]
        to_shuffle = [each for each in self.interviews if each.group not in self._right]
        poor = control_group.draw(self._project, plan, to_shuffle, sides_of(pairs), used, count, self._progress)
        self._poor_ran_out = plan.control != SHUFFLED and len(poor) < count
        if self._asks_for_a_person and any(self._origin(item.span.interview) is Origin.HUMAN for item in poor):
            raise InputError(
                f"This rubric asks which side is human, so the control dataset {quoted(plan.control)} cannot hold "
                "human transcripts: both sides would be correct."
            )
        for item in poor:
            used.add([item.span])
            used.add_borrowed(item.borrowed)
        free = [FreeTurns(interview, used.of(interview)) for interview in sound]
        random = Random(f"{plan.seed}/control pairs/{len(used.sources)}")
        return facing(poor, free, plan.size, self._words_of, random)

    def _words_of(self, item: ControlItem) -> int:
        """Returns the length of a poor side, with any answers that it has borrowed."""
        if not item.borrowed:
            return item.span.words
        (place,) = control_group.places([item])
        turns = place.turns(cache(partial(transcripts.turns, self._project.db)))
        return sum(count_words(turn.text) for turn in turns)

    def verdict_warnings(self, pairs: Sequence[DrawnPair]) -> list[str]:
        """Returns a warning if some system meets people in too few pairings for any verdict on it."""
        pairings = {pair.pairing for pair in pairs} if self._asks_for_a_person else set()
        counts = Counter(each.group for pairing in pairings for each in pairing if each.group not in self._right)
        few = [f"{quoted(name)} has {count}" for name, count in sorted(counts.items()) if count < FEWEST_PAIRINGS]
        if not few:
            return []
        return [f"A verdict on a system takes {FEWEST_PAIRINGS} pairings of interviews, and {listed(few, limit=4)}."]

    def control_warnings(self, controls: Sequence[ControlPair], wanted: int) -> list[str]:
        """Says if there are fewer control pairs than were wanted, or if length could give their poor sides away."""
        found = []
        if len(controls) < wanted:
            found.append(f"There was unused material for only {len(controls):,} of the {wanted:,} control pairs.")
        words = Counter[str]()
        for pair in controls:
            words.update(poor=self._words_of(pair.poor), sound=pair.sound.words)
        if length_ratio(words["poor"], words["sound"]) > NOTICEABLE:
            found.append(
                f"In control pairs the poor side averages {words['poor'] / len(controls):,.0f} words and the other "
                f"{words['sound'] / len(controls):,.0f}, which may give it away."
            )
        return found
