"""What a simulated person is tested against: a fact summary and questions, both written from held-out answers."""

from collections.abc import Sequence
from functools import partial
from random import Random

from earwitness.domain.ids import new_id
from earwitness.domain.judges.calls import Fault, Message, UnusableError
from earwitness.domain.simulation.fidelity import OPTION_KINDS, Question
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.transcripts.qa_pairs import Pair
from earwitness.domain.words import name_key
from earwitness.llm.model_client import ModelClient
from earwitness.llm.structured import only_object, text_at, texts_schema
from earwitness.simulation.persona.answering import as_lines
from earwitness.simulation.persona.leakage import HeldOut
from earwitness.simulation.prompts import filled, prompts_of, seed_for

_KEYS = ("fact", "question", *OPTION_KINDS)


def _task(name: str, pairs: Sequence[Pair]) -> list[Message]:
    return [Message("user", filled(prompts_of("persona")["facts"][name], pairs=as_lines(pairs)))]


async def summary_of(board: ModelClient, model: Model, pairs: Sequence[Pair], conversation: str) -> str:
    def read(text: str) -> str:
        return text_at(only_object(text, {"summary"}), "summary")

    return await board.insist(model, _task("summary", pairs), 0, read, texts_schema("summary"), conversation)


async def question_on(
    board: ModelClient, model: Model, revision: str, pair: Pair, held_out: HeldOut, conversation: str
) -> Question:
    read = partial(_question, Question(new_id(), revision, pair.first_turn, "", "", ()), pair, held_out)
    return await board.insist(model, _task("question", [pair]), 0, read, texts_schema(*_KEYS), conversation)


def _question(blank: Question, pair: Pair, held_out: HeldOut, text: str) -> Question:
    document = only_object(text, set(_KEYS))
    if document.get("fact") == "":
        return blank
    options: dict[str, tuple[str, str]] = {}
    for kind in OPTION_KINDS:  # Either of the last two may be left out.
        if kind in OPTION_KINDS[:2] or document.get(kind):
            words = " ".join(text_at(document, kind).split())
            if options.setdefault(name_key(words), (kind, words))[0] != kind:
                raise UnusableError(Fault.UNPARSEABLE, "two of the options are the same.")
    shuffled = Random(seed_for(pair.question, pair.answer)).sample(list(options.values()), len(options))
    made = blank._replace(fact=text_at(document, "fact"), text=text_at(document, "question"), options=tuple(shuffled))
    if len(options) < 3 or held_out.is_quoted_in(f"{made.text}\n{made.listing}"):
        raise UnusableError(Fault.UNPARSEABLE, "the question has under three options, or quotes a held-out answer.")
    return made
