"""InterviewSim (Li et al., 2026): a person is simulated from their earlier interviews, and tested on their latest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from random import Random
from typing import NamedTuple

from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.transcripts.qa_pairs import held_out, time_order
from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.domain.words import name_key, natural_order

SYSTEM, USUAL_K = "persona", 100
SIMULATED_FROM = "simulated_from"  # the key, in a transcript's metadata, of the real interview's id
MARK = " (simulated)"  # in an id, which every format keeps, even when it is made anonymous


class Method(StrEnum):
    SIMPLE = "simple"
    PROFILE = "profile"
    LONG_PROFILE = "long-profile"
    CHRONOLOGICAL = "chronological"
    RANDOM = "random"
    RETRIEVAL = "retrieval"
    HYBRID = "hybrid"

    @property
    def uses_pairs(self) -> bool:
        return self not in (Method.SIMPLE, Method.PROFILE, Method.LONG_PROFILE)

    @property
    def retrieves(self) -> bool:
        return self in (Method.RETRIEVAL, Method.HYBRID)


def context(method: Method, k: int, count: int, nearest: Sequence[int], random: Random) -> list[int]:
    """Which of `count` training pairs, the earliest first, go into the prompt, and in what order."""
    match method:
        case Method.CHRONOLOGICAL:
            return list(range(max(count - k, 0), count))
        case Method.RANDOM:
            return sorted(random.sample(range(count), min(k, count)))
        case Method.RETRIEVAL:
            return list(nearest[:k])
        case Method.HYBRID:
            return list(dict.fromkeys([*nearest[: k - k // 2], *range(max(count - k // 2, 0), count)]))
    return []


class Profile(NamedTuple):
    short: str = ""
    long: str = ""

    def under(self, method: Method) -> str | None:
        """None if the method uses no profile."""
        return {Method.PROFILE: self.short, Method.LONG_PROFILE: self.long}.get(method)


@dataclass(frozen=True)
class Subject:
    """One person, with the revisions of their interviews on each side of the split, the earliest first."""

    id: str
    person: str
    training: tuple[str, ...]
    held_out: tuple[str, ...]

    @classmethod
    def of(cls, person: str, training: Sequence[str], test: Sequence[str]) -> "Subject":
        """The same interviews are the same subject, so that every method shares its facts and questions."""
        return cls(content_hash(compact_json([training, test]))[:24], person, tuple(training), tuple(test))


class Split(NamedTuple):
    subjects: list[Subject]
    left_out: dict[str, str]  # by person, why
    nameless: int  # transcripts
    tied: list[str]  # people whose split falls between two interviews of the same time
    profiles: dict[str, Profile]  # by subject


def split(interviews: Iterable[TranscriptSummary], profiles: Mapping[str, Profile]) -> Split:
    """`profiles` is by name key, and what it lacks comes from the latest metadata."""
    people = defaultdict[str, list[TranscriptSummary]](list)
    for each in interviews:
        people[name_key(each.details.person)].append(each)
    found = Split([], {}, len(people.pop("", ())), [], {})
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
        if len({(each.details.date, each.details.group("sequence")) for each in own[edge - 1 : edge + 1]}) == 1:
            found.tied.append(person)
        known = (
            next(filter(None, (each.details.group(name) for each in own[::-1])), "")
            for name in ("profile", "long_profile")
        )
        profile = Profile(*(given or kept for given, kept in zip(profiles.get(key, Profile()), known, strict=True)))
        revisions = [each.revision for each in own]
        found.subjects.append(subject := Subject.of(person, revisions[:edge], revisions[edge:]))
        found.profiles[subject.id] = profile
    return found


@dataclass(frozen=True)
class PersonaPlan:
    source: str  # the dataset
    method: str  # Of imported answers, whatever they were called.
    model: Model | None  # None: the answers were imported
    k: int = 0
    embedder: Model | None = None
    seed: int = 0
    context_tokens: int | None = None  # what the model can take, where that is given
    material: str = ""  # a hash of the subjects, and of any profiles
    version: str = ""  # of the prompt

    @property
    def models(self) -> list[Model]:
        return [model for model in (self.model, self.embedder) if model]

    @property
    def label(self) -> str:
        return self.method + f" {self.k}" * bool(self.k)

    @property
    def retrieval(self) -> str:
        if not (self.model and Method(self.method).retrieves):
            return ""
        return f"embeddings by {self.embedder.name}" if self.embedder else "lexical"

    def to_json(self) -> str:
        return compact_json(asdict(self))


class Answered(NamedTuple):
    """A simulated answer to one held-out question."""

    id: str
    conversation: str
    subject: str
    revision: str  # of the real interview
    turn: int  # the first of the real pair, from 1
    quiz: str | None  # the kind of option that the simulation chose, on that pair's question


def answer_key(answer: str, has_summary: bool) -> str:
    """Of an item. An answer is another item once there is a fact summary to show beside it."""
    return answer + "/facts" * has_summary


def collection_key(subject: str, simulation: str = "real") -> str:
    return f"{subject}/{simulation}"
