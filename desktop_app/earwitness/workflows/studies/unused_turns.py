"""The turns that a study, or another round of it, has already put before its raters."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from earwitness.domain.studies.draw import unused_spans
from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.item import BorrowedTurn, ItemSource
from earwitness.domain.studies.study import Plan, Study
from earwitness.store.studies import replacements, studies
from earwitness.workflows.project import Project


class UsedTurns:
    """What the items, checks, controls and replaced items of these studies hold, so that a draw can avoid it."""

    def __init__(self, project: Project, of: Sequence[Study] = ()) -> None:
        self.sources: list[ItemSource] = []
        self._taken: dict[str, set[int]] = defaultdict(set)  # indexes of turns, by revision
        for study in of:
            self.sources += studies.sources(project.db, study.id, checks_too=True).values()
            for borrowed in studies.borrowed_turns(project.db, study.id).values():
                self.add_borrowed(borrowed)
            for revision, turns in replacements.turns_of(project.db, study.id).items():
                self._taken[revision] |= turns
        for source in self.sources:
            for part in source.parts:
                if part.revision:
                    self._taken[part.revision].update(range(part.first_turn - 1, part.last_turn))
        # A corrected transcript has new turn numbers, so there is no telling which of its turns are unused.
        current = {studies.current_revision(project.db, revision) for revision in self._taken}
        self._corrected = current - self._taken.keys()

    def add(self, spans: Iterable[Span]) -> None:
        """Counts these spans as used too."""
        for span in spans:
            self._taken[span.interview.revision].update(range(span.start, span.stop))

    def add_borrowed(self, turns: Iterable[BorrowedTurn]) -> None:
        """Counts the answers that a shuffled item has borrowed as used too."""
        for turn in turns:
            self._taken[turn.revision].add(turn.turn - 1)

    def of(self, interview: Interview) -> set[int]:
        """Returns the indexes of an interview's turns that cannot be used."""
        if interview.revision in self._corrected:
            return set(range(len(interview.outline.roles)))
        return self._taken.get(interview.revision, set())

    def free_spans(self, interviews: Iterable[Interview], plan: Plan) -> dict[Interview, list[Span]]:
        """Returns the items that each interview can still give."""
        return {interview: unused_spans(interview, self.of(interview), plan) for interview in interviews}
