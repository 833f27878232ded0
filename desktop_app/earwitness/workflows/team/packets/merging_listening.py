"""Merging what a reviewer heard of the recordings. The words that a model heard never leave their packet."""

from collections.abc import Collection

from earwitness.domain.speech.hearing import LONGEST
from earwitness.domain.speech.sample import STRETCH
from earwitness.domain.team.packet import damaged, decoded
from earwitness.store.database import Database
from earwitness.store.speech.listenings import listening
from earwitness.store.tables.speech import (
    LISTENINGS,
    PLAYED,
    SPOT_CHECKS,
    ReturnedListening,
    ReturnedSpotCheck,
    StoredPlayed,
)
from earwitness.store.team import packet_returns
from earwitness.store.team.packet_returns import PacketReturn

_LONGEST_LABEL = 200  # characters


def add(db: Database, returned: PacketReturn, dealt: Collection[str], reviewer: str) -> int:
    """Adds the rows that are about these transcripts, and returns how many answers are outside the project's samples.

    Where the project has listened too, its own sample stands.
    """
    listenings = [row for row in returned.rows(ReturnedListening) if row.transcript_id in dealt]
    checks = [row for row in returned.rows(ReturnedSpotCheck) if row.transcript_id in dealt]
    played = [row for row in returned.rows(StoredPlayed) if row.transcript_id in dealt]
    is_sound = (
        all(map(_is_a_listening, listenings))
        and all(row.is_wrong in (0, 1, None) for row in checks)
        and all(0 <= row.first <= row.last <= LONGEST * 10 for row in played)
    )
    if not is_sound:
        raise damaged("what was heard of a recording cannot be read")
    packet_returns.add_rows(db, LISTENINGS, listenings)
    packet_returns.add_rows(db, SPOT_CHECKS, checks, reviewer_id=reviewer)
    packet_returns.add_rows(db, PLAYED, played)
    outside = 0
    for key, recording, second in {(row.transcript_id, row.recording, row.second) for row in checks}:
        own = listening(db, key)
        if own is None or own.recording != recording or second not in own.sample:
            outside += 1
    return outside


def _is_a_listening(row: ReturnedListening) -> bool:
    sample = decoded(row.sample)
    if not isinstance(sample, list) or any(type(second) is not int for second in sample):
        return False
    fits = len(set(sample)) == len(sample) <= row.unflagged <= LONGEST // STRETCH
    return fits and 0 < row.seconds <= LONGEST and len(row.model) <= _LONGEST_LABEL
