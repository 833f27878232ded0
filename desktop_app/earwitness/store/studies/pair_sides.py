"""The two sources of a pair. Its own row of `item_sources` has no revision, and names no group."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from earwitness.domain.pairs.drawn_pair import Match
from earwitness.domain.studies.item import ItemSource, Origins, SideKind, pairing_name
from earwitness.domain.transcripts.transcript import Origin
from earwitness.store.database import Database, Row
from earwitness.store.tables.studies import PAIR_SIDES, StoredPairSide

_SIDES = (
    "SELECT item_id, d.name, t.name, origin, r.id, first_turn, last_turn, system, p.kind, matched, "
    "item_id IN (SELECT item_id FROM borrowed_turns) "
    "FROM items i CROSS JOIN pair_sides p ON item_id = i.id "
    "JOIN revisions r INDEXED BY revisions_without_text ON r.id = p.revision_id "
    "JOIN transcripts t ON t.id = r.transcript_id JOIN datasets d ON d.id = t.dataset_id "
    "WHERE {} ORDER BY i.seq, side"
)


def add(db: Database, drawn: Iterable[tuple[str, Origins]]) -> None:
    """Adds the sides of those of these items that are pairs."""
    rows = []
    for item, origins in drawn:
        matched = " ".join(sorted(origins.matched))
        for number, (revision, first_turn, last_turn, system, kind) in enumerate(origins.sides):
            rows.append(StoredPairSide(item, number, revision, first_turn, last_turn, system, kind.value, matched))
    PAIR_SIDES.insert_many(db, rows)


def of_study(db: Database, study: str, sources: dict[str, ItemSource]) -> dict[str, ItemSource]:
    """Returns a study's sources, with the sides of those that are pairs."""
    if all(source.revision for source in sources.values()):
        return sources
    rows = defaultdict(list)
    for item, *row in db.each(_SIDES.format("study_id = ?"), study):
        rows[item].append(tuple(row))
    return {item: _with_sides(source, rows[item]) for item, source in sources.items()}


def of_item(db: Database, source: ItemSource) -> ItemSource:
    """Returns an item's source, with its sides if it is a pair."""
    if source.revision:
        return source
    return _with_sides(source, [tuple(row) for _, *row in db.all(_SIDES.format("i.id = ?"), source.item)])


def _with_sides(source: ItemSource, rows: list[Row]) -> ItemSource:
    if not rows:
        return source
    sides = []
    for dataset, transcript, origin, revision, first_turn, last_turn, system, kind, matched, is_shuffled in rows:
        if kind == SideKind.SIMULATED:
            origin = Origin.GENERATED
        elif kind == SideKind.POOR and is_shuffled:
            origin = Origin.UNKNOWN
        side = replace(
            source,
            dataset=dataset,
            transcript=transcript,
            origin=Origin(origin),
            revision=revision,
            first_turn=first_turn,
            last_turn=last_turn,
            group=system,
            kind=SideKind(kind),
            matched=frozenset(map(Match, matched.split())),
        )
        sides.append(side)
    name = pairing_name(side.transcript for side in sides)
    return replace(source, transcript=name, sides=tuple(sides), matched=sides[0].matched)
