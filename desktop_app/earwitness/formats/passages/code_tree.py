"""Codes nested to any depth, as a codebook with one level of parents."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from earwitness.domain.characters import one_line
from earwitness.domain.errors import InputError
from earwitness.domain.passages.codebook import MOST_CODES
from earwitness.domain.passages.passage import PROPOSED
from earwitness.domain.rating import reserved_keys
from earwitness.domain.studies.options import Option
from earwitness.domain.words import clean_name, listed, name_key, plural, quoted, shortened

_LONGEST_NAME = 190  # It leaves room for a number within the 200 characters of any name.


class ListedCode(NamedTuple):
    """A code as a file has it."""

    name: str
    above: int | None = None  # the place of its parent in the list, which comes before it
    definition: str = ""
    examples: tuple[str, ...] = ()
    key: str = ""


class ReadCodebook(NamedTuple):
    """The codes of a file, and what the user should know about how they were read."""

    codes: tuple[Option, ...]
    notes: tuple[str, ...]


def flattened(found: Sequence[ListedCode]) -> ReadCodebook:
    """Returns one code for each that is listed, in the same order, each with a name of its own."""
    if not found:
        raise InputError("it holds no codes.")
    if len(found) > MOST_CODES:
        raise InputError(f"it has {len(found):,} codes, over the limit of {MOST_CODES:,} for a codebook.")
    lines: list[list[int]] = []  # for each code: its ancestors from the top, and then itself
    for at, code in enumerate(found):
        lines.append([at] if code.above is None else [*lines[code.above], at])
    own = [one_line(code.name) or "Unnamed code" for code in found]
    wanted = [": ".join(own[at] for at in line[1:] or line) for line in lines]
    names = _distinct(wanted, [own[line[0]] if len(line) > 1 else "" for line in lines])

    notes = []
    if deep := [quoted(name) for name, line in zip(names, lines, strict=True) if len(line) > 2]:
        notes.append(
            f"A codebook has one level of parents, so {plural(len(deep), 'deeper code')} went under the topmost "
            f"parent, with the levels between in the name: {listed(deep, limit=3)}."
        )
    if renamed := [quoted(name) for name, was in zip(names, wanted, strict=True) if name_key(name) != name_key(was)]:
        notes.append(f"Renamed, so that each code has a usable name of its own: {listed(renamed, limit=6)}.")
    keys = _usable_keys(found, notes)
    codes = []
    for code, name, key, line in zip(found, names, keys, lines, strict=True):
        parent = names[line[0]] if len(line) > 1 else ""
        definition = code.definition.strip()
        if name.endswith("…") and own[line[-1]] not in name:  # Its name was too long, and must not be lost.
            definition = f"{own[line[-1]]}\n{definition}".strip()
        codes.append(Option(name, name, definition, key, code.examples, parent))
    return ReadCodebook(tuple(codes), tuple(notes))


def _distinct(wanted: Sequence[str], parents: Sequence[str]) -> list[str]:
    """Puts its parent before each name that two codes have, and numbers those that are still alike."""
    uses = Counter(map(name_key, wanted))
    taken = set()
    names = []
    for plain, parent in zip(wanted, parents, strict=True):
        stem = f"{parent}: {plain}" if parent and uses[name_key(plain)] > 1 else plain
        if name_key(stem).startswith(PROPOSED):
            stem = stem.replace(":", " -", 1)
        stem = clean_name(shortened(stem, _LONGEST_NAME), "code")
        name = stem
        number = 1
        while name_key(name) in taken or (name_key(name) != name_key(plain) and name_key(name) in uses):
            number += 1
            name = f"{stem} ({number})"
        taken.add(name_key(name))
        names.append(name)
    return names


def _usable_keys(found: Sequence[ListedCode], notes: list[str]) -> list[str]:
    taken = {*reserved_keys.RESERVED, *reserved_keys.FOR_PASSAGES}
    keys = []
    refused = []
    for code in found:
        key = code.key.strip().upper()
        if key and (len(key) > 1 or not key.isalnum() or key in taken):
            refused.append(f"{quoted(code.key)} for {quoted(code.name)}")
            key = ""
        taken.add(key)
        keys.append(key)
    if refused:
        notes.append(f"Keys left out, as they are in use or not one letter or digit: {listed(refused, limit=4)}.")
    return keys
