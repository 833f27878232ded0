"""A simulated participant: a persona, six traits and a bank of memories."""

import re
from collections.abc import Iterable, Sequence
from math import ceil
from random import Random

from earwitness.domain.judges.calls import Message
from earwitness.domain.simulation.setting import TRAITS, Degree, Memory, Participant
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.domain.words import UNSPACED
from earwitness.llm.model_client import ModelClient
from earwitness.simulation.playground.plan import PlaygroundPlan
from earwitness.simulation.prompts import filled, prompts_of, seed_for, version_of
from earwitness.simulation.retrieval import index_of, nearest

# From the paper: the noise on retrieval by memory, and syllables a minute and seconds of delay by verbosity.
NOISE = {Degree.HIGH: 0.0, Degree.MEDIUM: 0.075, Degree.LOW: 0.15}
PACE = {Degree.LOW: (167.7, 11.3), Degree.MEDIUM: (189.5, 16.0), Degree.HIGH: (216.1, 26.6)}
_USUAL_SYLLABLES = {Degree.LOW: 25, Degree.MEDIUM: 80, Degree.HIGH: 180}
_VOWELS = re.compile("[aeiouyà-æè-ïò-öø-ýαεηιουωά-ίόύώаеиоуыэюяё]+")


def prompt_version() -> str:
    """Returns the version of the prompts by which a participant answers."""
    return version_of(prompts_of("playground")["participant"], prompts_of("playground")["traits"])


def syllables(text: str) -> int:
    """Counts runs of vowels, less a silent final e, and at least one to a word. A Han or kana character is one."""
    spaced, count = UNSPACED.subn(" ", text.casefold())
    for word in re.findall(r"\w+(?:['’]\w+)*", spaced):
        sounded = re.sub(r"(?<=[^aeiouyl])e$|(?<=[aeiou]l)e$", "", word)
        count += max(1, len(_VOWELS.findall(sounded)))
    return count


def seconds_taken(turns: Iterable[Turn], verbosity: Degree) -> float:
    """Returns how long the participant's turns would take to say, with the delay before each."""
    rate, delay = PACE[verbosity]
    return sum(syllables(turn.text) / rate * 60 + delay for turn in turns if turn.role is Role.PARTICIPANT)


def usual_answers(participant: Participant, minutes: float) -> int:
    """Returns how many answers fit in the time, at about the length that the prompt asks for."""
    verbosity = participant.traits["verbosity"]
    rate, delay = PACE[verbosity]
    return ceil(minutes * 60 / (_USUAL_SYLLABLES[verbosity] / rate * 60 + delay))


def trait_lines(participant: Participant) -> str:
    """Returns a line of a prompt for each of a participant's traits."""
    return "\n".join(f"- {prompts_of('playground')['traits'][t][participant.traits[t]]}" for t in TRAITS)


class Respondent:
    """A participant in one interview, who answers from the memories that each question brings to mind."""

    def __init__(self, participant: Participant, plan: PlaygroundPlan, client: ModelClient, conversation: str) -> None:
        self._who = participant
        self._plan = plan
        self._client = client
        self._conversation = conversation
        texts = [memory.content for memory in participant.memories]
        self._index = index_of(texts, client, plan.embedder)

    async def answer(self, turns: Sequence[Turn]) -> Turn:
        """Answers the question in the last turn. The answer's metadata lists the memories that were retrieved."""
        who = self._who
        prompts = prompts_of("playground")["participant"]
        place = (self._who.name, len(turns))
        random = Random(seed_for(self._plan.seed, "noise", *place))
        (scores,) = await self._index.similarities([turns[-1].text])
        found = nearest(scores + [random.gauss(0, NOISE[who.traits["memory"]]) for _ in scores], who.recalled)
        recalled = "\n".join(_line(who.memories[at]) for at in found)
        messages = [
            Message("system", filled(prompts["system"], name=who.name, persona=who.persona, traits=trait_lines(who))),
            *(Message("assistant" if turn.role is Role.PARTICIPANT else "user", turn.text) for turn in turns[:-1]),
            Message("user", filled(prompts["question"], memories=recalled, question=turns[-1].text)),
        ]
        seed = seed_for(self._plan.seed, "answer", *place)
        said = await self._client.say(self._plan.participant, messages, seed, self._conversation)
        kept = [{"memory": at + 1, "content": who.memories[at].content} for at in found]
        return Turn(who.name, Role.PARTICIPANT, said, metadata={"retrieved": kept})


def _line(memory: Memory) -> str:
    line = f"- {' '.join(memory.content.split())}"
    marks = []
    if memory.sensitive:
        marks.append("private")
    if memory.reflexive:
        marks.append("a reflection")
    return f"{line} ({', '.join(marks)})" if marks else line
