"""A setting for InterviewPlayground (Ivey et al., 2026): what a study asks, and the people to be simulated."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.transcripts.transcript import Guide
from earwitness.domain.words import clean_name, listed, name_key, plural, quoted

TRAITS = ("knowledge", "understanding", "reflexivity", "memory", "verbosity", "disclosure")
# These four are the paper's.
PARTICIPANTS = 30
MEMORIES = 200
INSIGHTS_EACH = 6
RECALLED = 5
MOST_PARTICIPANTS = MOST_MEMORIES = 2000


class Degree(StrEnum):
    LOW = "Low"
    MEDIUM = "Medium"
    HIGH = "High"


class Memory(NamedTuple):
    content: str
    insights: tuple[int, ...] = ()  # places in the setting's list, from 0
    reflexive: bool = False
    sensitive: bool = False


@dataclass(frozen=True)
class Participant:
    name: str
    persona: str = ""
    traits: Mapping[str, Degree] = field(default_factory=lambda: dict.fromkeys(TRAITS, Degree.MEDIUM))
    memories: tuple[Memory, ...] = ()
    recalled: int = RECALLED  # memories for each question

    @property
    def is_ready(self) -> bool:
        """Whether there is nothing left to generate."""
        return bool(self.persona and self.memories)

    @property
    def planted(self) -> list[int]:
        """The places of the insights that the memories carry."""
        return sorted({insight for memory in self.memories for insight in memory.insights})


@dataclass(frozen=True)
class Setting:
    name: str  # It is also the topic of the transcripts.
    guide: Guide
    participants: tuple[Participant, ...] = ()
    notice: str = ""  # who wrote it, where that was a model

    @property
    def version(self) -> str:
        """A hash of all that the setting holds."""
        return content_hash(self.to_json())[:16]

    @property
    def sentence(self) -> str:
        """What the setting holds, counted in a sentence."""
        guide = self.guide
        ready = sum(each.is_ready for each in self.participants)
        rest = len(self.participants) - ready
        counts = (
            plural(len(guide.research_questions), "research question"),
            plural(len(guide.subtopics), "subtopic"),
            plural(len(guide.insights), "insight"),
            plural(ready, "participant"),
        )
        return listed(counts) + (f", with {rest:,} more still to be generated." if rest else ".")

    def unplanted(self, among: int | None = None) -> list[int]:
        """Returns the insights that none of the first `among` participants holds."""
        held = set[int]()
        for participant in self.participants[:among]:
            held.update(participant.planted)
        return [insight for insight in range(len(self.guide.insights)) if insight not in held]

    def check(self) -> None:
        """Raises `InputError` for a bad or repeated name, no guide, or a memory of an unknown insight."""
        clean_name(self.name, "setting")
        if not self.guide.topics:
            raise InputError("A setting needs an interview guide, with at least one topic.")
        names = set()
        for each in self.participants:
            key = name_key(clean_name(each.name, "participant"))
            if key in names:
                raise InputError(f"Two participants are called {quoted(each.name)}.")
            names.add(key)
            if unknown := [n for n in each.planted if not 0 <= n < len(self.guide.insights)]:
                raise InputError(
                    f"A memory of {quoted(each.name)} carries insight {unknown[0] + 1}, counting from 1, but the "
                    f"setting has {plural(len(self.guide.insights), 'insight')}."
                )

    def to_json(self) -> str:
        """Returns the JSON that is stored, and hashed for the version."""
        return compact_json(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Setting":
        """Reads a stored setting. JSON sorts each participant's traits, so they are put back in their usual order."""
        setting = from_json(cls, text)
        participants = []
        for participant in setting.participants:
            traits = {trait: participant.traits[trait] for trait in TRAITS}
            participants.append(replace(participant, traits=traits))
        return replace(setting, participants=tuple(participants))
