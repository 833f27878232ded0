"""Drawing pairs that no round of a study has used: for an extension, a new round, or practice and gold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from earwitness.domain.errors import InputError
from earwitness.domain.pairs import draw as pair_draw
from earwitness.domain.pairs.drawn_pair import DrawnPair
from earwitness.domain.pairs.linking import meeting_of
from earwitness.domain.progress import Progress
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.studies.item import Item, ItemSource, Origins
from earwitness.domain.studies.study import CHECKS, Drawn, Split, Study
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.studies import pair_items
from earwitness.workflows.studies.eligible_interviews import Eligible, eligible, losses_in_words
from earwitness.workflows.studies.further_items import FurtherItems
from earwitness.workflows.studies.pair_drawing import PairSource
from earwitness.workflows.studies.studies import related_rounds
from earwitness.workflows.studies.unused_turns import UsedTurns
from earwitness.workflows.transcripts import browsing


class FurtherPairs:
    """What is left to draw between a study's systems. An interview keeps the partner that any round gave it."""

    def __init__(
        self, project: Project, study: Study, progress: Progress, is_apart: bool = False, found: Eligible | None = None
    ) -> None:
        """Pairs that are `is_apart` will not be analysed with the study's own, so they are balanced by themselves.

        `found` is the study's eligible interviews, if the caller has them already.
        """
        self._project = project
        self._plan = plan = study.plan
        self._used = UsedTurns(project, related_rounds(project, study))
        found = found or eligible(project, browsing.named_datasets(project, plan.datasets), plan, progress)
        self._losses = found.left_out
        self._source = PairSource(project, study.rubric, plan, found, progress)
        self._material = self._source.material(self._used)
        self._by_revision = {interview.revision: interview for interview in self._source.interviews}
        self._seed = f"{plan.seed}/pairs/{len(self._used.sources)}"  # The room is counted by the draw that fills it.

        own = studies.sources(project.db, study.id).values()
        placed: Counter[tuple[str, str]] = Counter()
        for source in own:
            left, right = source.sides
            placed[left.group, right.group] += 0 if is_apart else 1
        self.size = len(own)
        self.groups = {meeting_of(*systems) for systems in placed}

        pairings: Counter[tuple[Interview, Interview]] = Counter()
        self._was_held_back: dict[Interview, bool] = {}  # of every interview that has a partner
        self._has_an_answer = any(criterion.right_answer for criterion in study.rubric.criteria)
        for source in self._used.sources:
            if source.drawn is Drawn.PRACTICE and self._has_an_answer:  # Raters have been told which is which.
                self._was_held_back.update(dict.fromkeys(self._interviews_of(source), False))
            elif source.drawn not in (*CHECKS, Drawn.CONTROL):
                interviews = self._interviews_of(source)
                self._was_held_back.update(dict.fromkeys(interviews, source.split is Split.TEST))
                if len(interviews) == 2:
                    pairings[interviews[0], interviews[1]] += 1
        self._earlier = pair_draw.Earlier(pairings, self._was_held_back.keys(), placed)

    def _interviews_of(self, source: ItemSource) -> list[Interview]:
        """Returns those of a pair's interviews that can still be drawn from, in the order of their systems."""
        revisions = [studies.current_revision(self._project.db, side.revision or "") for side in source.sides]
        found = [self._by_revision[revision] for revision in revisions if revision in self._by_revision]
        return sorted(found, key=lambda interview: interview.group)

    @property
    def room(self) -> int:
        """How many more pairs there can be, with as many for every two systems that meet."""
        return pair_draw.room(self._material, self._plan.size, self._earlier, Random(self._seed))

    def _pairs(self, count: int) -> list[DrawnPair]:
        return pair_draw.draw_further(self._material, count, self._plan.size, self._earlier, Random(self._seed))

    def spare(self, count: int, for_practice: bool = False) -> list[tuple[Item, Origins]]:
        """Draws that many pairs that are on neither side of a test split, or raises `InputError`."""
        if for_practice and self._has_an_answer:
            self._earlier = replace(self._earlier, pairings={})
            if self.room < count:
                raise InputError(
                    "Practice tells raters which speaker is which, so it needs interviews that the study does not "
                    "use, and there are too few. Import more, or ask for less practice."
                )
        return pair_items.cut(self._project, self._plan, [pair_items.origins(pair) for pair in self._pairs(count)])

    def draw(self, count: int, random: Random) -> FurtherItems:
        """Draws that many pairs, and control pairs in the share that the study has, or raises `InputError`."""
        plan = self._plan
        pairs = self._pairs(count)
        wanted = round((plan.control_items or 0) * count / (plan.items or count))
        controls = self._source.controls(pairs, self._used, wanted)
        test = self._held_back(pairs, random)
        return FurtherItems(
            pair_items.cut(self._project, plan, [pair_items.origins(pair, test) for pair in pairs]),
            [(pair.left, pair.right) for pair in pairs],
            pair_items.cut(self._project, plan, [pair_items.control_origins(pair) for pair in controls]),
            list(pair_draw.length_warnings(pairs)),
            self._source.control_warnings(controls, wanted),
            losses_in_words(self._losses, plan),
        )

    def instead_of(self, source: ItemSource, random: Random) -> DrawnPair | None:
        """Draws a pair with the same systems on the same sides as this one, and on its side of any test split."""
        left, right = (side.group for side in source.sides)
        pairings = {}
        for pairing, given in self._earlier.pairings.items():
            if self._was_held_back[pairing[0]] == (source.split is Split.TEST):
                pairings[pairing] = given
        earlier = replace(self._earlier, pairings=pairings, placed=Counter([(left, right)]))
        try:
            (pair,) = pair_draw.draw_further(self._material, 1, self._plan.size, earlier, random)
        except InputError:
            return None
        return pair if pair.systems == (left, right) else pair.swapped()

    def _held_back(self, pairs: Sequence[DrawnPair], random: Random) -> set[Interview] | None:
        """Returns the interviews in the test split, if there is one. A pairing keeps the side of it that it is on."""
        if not self._plan.test_percent:
            return None
        held_back: set[Interview] = set()
        for pairing in dict.fromkeys(pair.pairing for pair in pairs):
            by_chance = random.random() * 100 < self._plan.test_percent
            if any(self._was_held_back.get(interview, by_chance) for interview in pairing):
                held_back |= pairing
        return held_back
