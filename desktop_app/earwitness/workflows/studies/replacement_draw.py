"""Drawing the item that takes an unusable one's place."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from earwitness.domain.pairs.drawn_pair import DrawnPair, length_ratio
from earwitness.domain.progress import Progress
from earwitness.domain.studies.draw import CLOSE_ENOUGH
from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.item import ItemSource, Origins, SideKind
from earwitness.domain.studies.replacement import span_instead_of
from earwitness.domain.studies.study import CHECKS, NO_COMPARISON, Drawn, Study
from earwitness.domain.transcripts.transcript import Outline
from earwitness.store.studies import studies
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.studies import control_group, pair_items, study_design
from earwitness.workflows.studies.eligible_interviews import assigned_levels, eligible
from earwitness.workflows.studies.further_pairs import FurtherPairs
from earwitness.workflows.studies.pair_drawing import PairSource
from earwitness.workflows.studies.studies import related_rounds
from earwitness.workflows.studies.unused_turns import UsedTurns
from earwitness.workflows.transcripts import browsing

_CONTROLS_TRIED = 3  # The first may find no answers to borrow.


class StandIn(NamedTuple):
    """An item that has been drawn to replace another, and is yet to be cut."""

    origins: Origins
    spans: Sequence[Span] = ()  # its one, or the two of a pair. A control has none.
    is_matched: bool = True  # on length, if the study is


class ReplacementDraw:
    """Draws replacements for a study. Each is drawn from the study as it then stands."""

    def __init__(self, project: Project, study: Study, progress: Progress) -> None:
        self._project = project
        self._study = study
        self._plan = plan = study.plan
        self._progress = progress
        self._found = eligible(project, browsing.named_datasets(project, plan.datasets), plan, progress)
        self._levels = assigned_levels(project, study.rubric, self._found.interviews) if plan.balanced else {}

    def instead_of(self, old: ItemSource, random: Random) -> StandIn | None:
        """Returns an unused item of the same kind, group and stratum, or None if there is none left."""
        if old.drawn is Drawn.CONTROL:
            return self._control_pair(old) if old.sides else self._control(old)
        return self._pair(old, random) if old.sides else self._excerpt(old, random)

    def _used(self) -> UsedTurns:
        return UsedTurns(self._project, related_rounds(self._project, self._study))

    def _span_of(self, part: ItemSource) -> Span:
        revision = part.revision or ""
        outline = Outline.of(transcripts.turns(self._project.db, revision))
        return Interview(revision, outline).span(part.first_turn - 1, part.last_turn)

    def _interview_of(self, part: ItemSource) -> Interview | None:
        """Returns an item's interview as it stands now, if it can still be drawn from."""
        revision = studies.current_revision(self._project.db, part.revision or "")
        return next((each for each in self._found.interviews if each.revision == revision), None)

    def _excerpt(self, old: ItemSource, random: Random) -> StandIn | None:
        plan = self._plan
        used = self._used()
        sampled = [source for source in used.sources if source.drawn not in (*CHECKS, Drawn.CONTROL)]
        ruled_out = {source.revision for source in sampled if source.split is not old.split}
        if plan.drawn is Drawn.RANDOM:  # It must stay a sample of the same population.
            ruled_out |= studies.imported_since(self._project.db, self._study.id)
        interviews = [each for each in self._stratum_of(old) if each.revision not in ruled_out]
        own = studies.sources(self._project.db, self._study.id).values()
        uses = Counter(source.revision or "" for source in own if source.item != old.item)
        before = self._span_of(old)
        span = span_instead_of(before, interviews, uses, used.of, plan, random)
        if span is None:
            return None
        is_matched = plan.compare == NO_COMPARISON or length_ratio(span.words, before.words) <= CLOSE_ENOUGH
        return StandIn(study_design.origins(span)._replace(split=old.split), [span], is_matched)

    def _stratum_of(self, old: ItemSource) -> list[Interview]:
        """Returns the interviews of an item's group, and with its levels of any traits that the study balances."""
        interviews = [each for each in self._found.interviews if each.group == old.group]
        if not self._levels:
            return interviews
        own = self._interview_of(old)
        return [each for each in interviews if own in self._levels and self._levels.get(each) == self._levels[own]]

    def _pair(self, old: ItemSource, random: Random) -> StandIn | None:
        pair = FurtherPairs(self._project, self._study, self._progress, found=self._found).instead_of(old, random)
        if pair is None:
            return None
        origins = pair_items.origins(pair)._replace(split=old.split)
        return StandIn(origins, [pair.left, pair.right], pair.ratio <= CLOSE_ENOUGH)

    def _control(self, old: ItemSource) -> StandIn | None:
        interviews = self._found.interviews
        if own := self._interview_of(old):  # A shuffled item has its questions from one of the study's groups.
            interviews = [each for each in interviews if each.group == own.group]
        like = [self._span_of(old)]
        drawn = control_group.draw(
            self._project, self._plan, interviews, like, self._used(), _CONTROLS_TRIED, self._progress
        )
        return StandIn(control_group.origins(drawn[0])) if drawn else None

    def _control_pair(self, old: ItemSource) -> StandIn | None:
        left, right = old.sides
        like = DrawnPair(self._span_of(left), self._span_of(right), frozenset())
        source = PairSource(self._project, self._study.rubric, self._plan, self._found, self._progress)
        drawn = source.controls([like], self._used(), _CONTROLS_TRIED)
        if not drawn:
            return None
        return StandIn(pair_items.control_origins(drawn[0]._replace(is_poor_left=left.kind is SideKind.POOR)))
