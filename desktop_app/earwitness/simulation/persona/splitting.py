"""Splitting each person's interviews into those to learn from and those to be tested on, and finding their profile."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.simulation.persona import Method, Subject
from earwitness.domain.transcripts.qa_pairs import held_out, time_order
from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.domain.words import name_key, natural_order, quoted
from earwitness.formats.sheets import first_named, sheets_under
from earwitness.formats.source import Source, located


class Profile(NamedTuple):
    short: str = ""
    long: str = ""

    def under(self, method: Method) -> str | None:
        """Returns the profile that a method uses, or None if it uses none."""
        return {Method.PROFILE: self.short, Method.LONG_PROFILE: self.long}.get(method)


class Split(NamedTuple):
    subjects: list[Subject]
    left_out: dict[str, str]  # by person, why
    nameless: int  # transcripts
    tied: list[str]  # people whose split falls between two interviews of the same time
    profiles: dict[str, Profile]  # by subject


def split(interviews: Iterable[TranscriptSummary], profiles: Mapping[str, Profile]) -> Split:
    """Holds out the latest of each person's interviews, and says who had to be left out.

    `profiles` is by name key, and what it lacks comes from the latest metadata.
    """
    people = defaultdict[str, list[TranscriptSummary]](list)
    for each in interviews:
        people[name_key(each.details.person)].append(each)
    found = Split(subjects=[], left_out={}, nameless=len(people.pop("", ())), tied=[], profiles={})
    for key in sorted(people, key=natural_order):
        person = people[key][0].details.person
        order = time_order([each.details for each in people[key]])
        if len(people[key]) < 2:
            found.left_out[person] = "only one interview"
            continue
        if order is None:
            found.left_out[person] = "an interview with no usable date or sequence"
            continue
        own = [people[key][at] for at in order]
        edge = len(order) - held_out(len(order))
        times_at_edge = {(each.details.date, each.details.group("sequence")) for each in own[edge - 1 : edge + 1]}
        if len(times_at_edge) == 1:
            found.tied.append(person)
        revisions = [each.revision for each in own]
        subject = Subject.of(person, revisions[:edge], revisions[edge:])
        given = profiles.get(key, Profile())
        found.subjects.append(subject)
        found.profiles[subject.id] = Profile(
            given.short or _latest(own, "profile"), given.long or _latest(own, "long_profile")
        )
    return found


def _latest(interviews: Sequence[TranscriptSummary], field: str) -> str:
    """Returns a field's value in the last of these interviews that has one."""
    for each in reversed(interviews):
        if value := each.details.group(field):
            return value
    return ""


_PEOPLE = ("person", "name", "personalityid", "personid", "id")


def read_profiles(source: Source) -> dict[str, Profile]:
    """Returns profiles by name key, from a table with the columns person, and profile or long profile."""

    def is_header(keys: Sequence[str]) -> bool:
        return bool(first_named(keys, _PEOPLE) and first_named(keys, ("profile", "longprofile")))

    with located(source):
        sheet = next(sheets_under(source, is_header), None)
        if sheet is None:
            raise InputError("profiles need a table with the columns “person”, and “profile” or “long profile”.")
        found: dict[str, Profile] = {}
        for place, cells in sheet.rows():
            name = cells[sheet.named(*_PEOPLE)]
            profile = Profile(*(cells.get(sheet.named(key), "").strip() for key in ("profile", "longprofile")))
            if not name.strip():
                raise InputError("it names no person.", place=place)
            if found.setdefault(name_key(name), profile) != profile:
                raise InputError(f"{quoted(name)} has two different profiles.", place=place)
        if not any(each.short or each.long for each in found.values()):
            raise InputError("it holds no profiles.")
    return found
