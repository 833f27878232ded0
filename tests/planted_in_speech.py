"""Faults planted in a correct transcript, one at a time, at places drawn at random."""

import re

_FILLER = re.compile(r"\W*(u+[hm]+|e+r+m*|a+h+m*|o+h+|h*m{2,}|h+m+|mhm)?\W*$|[\[<]", re.IGNORECASE)
_NUMBERS = "two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty"
_OTHER_NUMBERS = (
    "three two five nine seven eleven eighty five twelve seven twenty fifty twelve thirteen fourteen fifteen sixteen"
)
NUMBERS = dict(zip(_NUMBERS.split(), _OTHER_NUMBERS.split(), strict=True))
_VERBS = "do does did is was have has could would"
DROPPED = {f"{verb}n't": verb for verb in _VERBS.split()} | {"can't": "can", "won't": "will", "not": "", "never": ""}
ADDED = {verb: f"{verb}n't" for verb in ("is", "was", "do", "did", "are", "have")}
ADDED |= {"can": "can't", "would": "would not", "i'm": "I'm not", "it's": "it's not"}
WORDS_FOR_EACH = 40  # of a kind of fault


def _spoken(words):
    return sum(not _FILLER.match(word) for word in words)


def _bare(word):
    return re.sub(r"^\W+|\W+$", "", word.replace("’", "'")).lower()


def faults(turns, other_words, random):
    """Yields each fault's kind, its turn's position, and the transcript that has it."""
    words = [turn.text.split() for turn in turns]
    places = [(index, at) for index, own in enumerate(words) for at in range(len(own))]
    count = max(2, len(places) // WORDS_FOR_EACH)
    other_words = [word for word in other_words if _spoken([word])]

    def replaced(kind, index, start, stop, new):
        text = " ".join([*words[index][:start], *new, *words[index][stop:]])
        return kind, index, (*turns[:index], *([turns[index]._replace(text=text)] if text else []), *turns[index + 1 :])

    def drawn(among, most):
        return random.sample(among, min(most, len(among)))

    runs = []
    for index, at in places:
        is_whole = random.random() < 0.15 and len(words[index]) < 30 and len(turns) > 1
        start, stop = (0, len(words[index])) if is_whole else (at, at + random.randint(4, 12))
        if stop <= len(words[index]) and _spoken(words[index][start:stop]) >= 4:
            runs.append((index, start, stop))
    for run in drawn(runs, count):
        yield replaced("omission", *run, [])

    for index, at in drawn(places, count):
        if random.random() < 0.5:  # Half come at the end of a sentence.
            while at < len(words[index]) and not (at and words[index][at - 1][-1] in ".?"):
                at += 1
        first = random.randrange(len(other_words) - 12)
        yield replaced("invention", index, at, at, other_words[first : first + random.randint(4, 12)])

    bare = {(index, at): _bare(words[index][at]) for index, at in places}
    for index, at in drawn([place for place, word in bare.items() if word in NUMBERS or word.isdigit()], count):
        new = NUMBERS.get(bare[index, at]) or str(int(bare[index, at]) + random.choice([1, 2, 10, 35]))
        yield replaced("number", index, at, at + 1, [new])
    for index, at in drawn([place for place, word in bare.items() if word in DROPPED], count // 2):
        yield replaced("negation", index, at, at + 1, DROPPED[bare[index, at]].split())
    affirmed = [(i, at) for i, at in places if bare[i, at] in ADDED and bare.get((i, at + 1)) not in ("not", "never")]
    for index, at in drawn(affirmed, count // 2):
        yield replaced("negation", index, at, at + 1, [ADDED[bare[index, at]]])
    for index, at in drawn(places, count):
        yield replaced("one word", index, at, at + 1, [random.choice(other_words)])
    yield from _wrong_speakers(turns, random, max(2, count // 2))


def _wrong_speakers(turns, random, count):
    """A turn is given to the other of two speakers, or its first sentence is left in the turn before."""
    speakers = sorted({(turn.speaker, turn.role) for turn in turns})
    long_enough = [index for index, turn in enumerate(turns) if _spoken(turn.text.split()) >= 4]
    for index in random.sample(long_enough, min(count, len(long_enough))) if len(speakers) == 2 else ():
        turn = turns[index]
        name, role = speakers[1 - speakers.index((turn.speaker, turn.role))]
        first, *rest = re.split(r"(?<=[.?])\s+", turn.text)
        if (
            rest
            and random.random() < 0.5
            and _spoken(first.split()) >= 4
            and index
            and turns[index - 1].speaker == name
        ):
            longer = turns[index - 1]._replace(text=f"{turns[index - 1].text} {first}")
            yield (
                "speaker",
                index - 1,
                (*turns[: index - 1], longer, turn._replace(text=" ".join(rest)), *turns[index + 1 :]),
            )
        else:
            yield "speaker", index, (*turns[:index], turn._replace(speaker=name, role=role), *turns[index + 1 :])
