"""A criterion's options as a codebook, and the changes that it can take while a study is under way.

No change rewrites a rating. A code remembers what stored passages may call it, and they are read through that.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import msgspec

from earwitness.domain.errors import InputError
from earwitness.domain.passages.passage import PROPOSED, Passage, in_order
from earwitness.domain.studies.options import Option
from earwitness.domain.words import clean_name, listed, name_key, plural, quoted

MOST_CODES = 2000
_MOST_NAMED = 30  # in one sentence


class Changed(StrEnum):
    ADDED = "added"
    RENAMED = "renamed"
    MERGED = "merged"
    REDEFINED = "redefined"
    OTHER = "other"  # such as another parent or key, which changes no figure


@dataclass(frozen=True)
class CodeChange:
    """A change to a codebook that was made after work had begun."""

    criterion: str
    how: Changed
    code: str  # its name afterwards
    was: str  # its name before, or that of the code that was merged into it; blank for a proposal
    answers: int  # that had been submitted by then
    judges: int  # that had been run by then
    packets: int  # that had been made by then, and so have the earlier codebook
    version_before: str  # of the rubric


def change_sentences(changes: Iterable[CodeChange]) -> list[str]:
    """Returns what a report says of changes to a codebook. Like changes made at the same point share a sentence."""
    alike: dict[tuple[Changed, int, int, int], list[CodeChange]] = {}
    for change in changes:
        alike.setdefault((change.how, change.answers, change.judges, change.packets), []).append(change)
    sentences = []
    for (how, answers, judges, packets), some in alike.items():
        begun = [f"{plural(answers, 'answer')} had been submitted"]
        if judges:
            begun.append(f"{plural(judges, 'judge')} run")
        if packets:
            begun.append(f"{plural(packets, 'packet')} made")
        when = f"after {listed(begun)}"
        codes = listed(dict.fromkeys(quoted(each.code) for each in some), limit=_MOST_NAMED)
        moved = (f"{quoted(each.was) if each.was else 'a proposed code'} to {quoted(each.code)}" for each in some)
        moves = listed(moved, limit=_MOST_NAMED)
        if how is Changed.ADDED:
            sentences.append(
                f"Added part-way, {when}: {codes}. Whoever coded before a code was added counts as not having marked "
                "it, so its agreement may be understated."
            )
            if judges:
                sentences[-1] += " That holds for a judge too: to give it the whole codebook, run it under a new name."
        elif how is Changed.MERGED:
            sentences.append(f"Merged part-way, {when}: {moves}. A merge turns confusions into agreement.")
        elif how is Changed.RENAMED:
            sentences.append(f"Renamed part-way, {when}: {moves}.")
        elif how is Changed.REDEFINED:
            sentences.append(f"Given another definition or other examples part-way, {when}: {codes}.")
    return sentences


def check_codes(codes: Sequence[Option]) -> None:
    """Raises `InputError` unless these can be a codebook."""
    if not 1 <= len(codes) <= MOST_CODES:
        raise InputError(f"a passages scale needs from 1 to {MOST_CODES:,} codes.")
    by_value = {code.value: code for code in codes}
    taken = set()
    for code in codes:
        if any(name_key(name).startswith(PROPOSED) for name in (str(code.value), code.label)):
            raise InputError(f"the name of a code cannot start with {quoted(PROPOSED.strip())}.")
        if code.parent and code.parent not in by_value:
            raise InputError(f"the parent of {quoted(code.label)}, {quoted(code.parent)}, is not one of the codes.")
        if code.parent and by_value[code.parent].parent:
            raise InputError(
                f"{quoted(code.label)} cannot be under {quoted(by_value[code.parent].label)}, which has a parent "
                "itself. A codebook has one level of parents."
            )
        for spelling in set(map(name_key, _stored_as(code))):
            if spelling in taken:
                raise InputError(f"{quoted(spelling)} stands for two codes.")
            taken.add(spelling)


def _stored_as(code: Option) -> tuple[str, ...]:
    return (str(code.value), *code.formerly)


@dataclass(frozen=True)
class Codebook:
    """Codes, each of which is an option whose value is text. A method that changes them returns another codebook."""

    codes: tuple[Option, ...]

    @cached_property
    def _by_spelling(self) -> dict[str, Option]:
        found = {name_key(code.label): code for code in self.codes}
        for code in self.codes:
            found |= dict.fromkeys(map(name_key, _stored_as(code)), code)
        return found

    @cached_property
    def outline(self) -> tuple[Option, ...]:
        """The codes with each parent followed by its children."""
        children: dict[str, list[Option]] = {}
        for code in self.codes:
            children.setdefault(code.parent, []).append(code)
        found = []
        for code in children.get("", ()):
            found += [code, *children.get(str(code.value), ())]
        return tuple(found)

    def find(self, stored: str) -> Option | None:
        """Returns the code that a passage's `code` means today, or None for a proposal that is still open."""
        return self._by_spelling.get(name_key(stored))

    def named(self, name: str) -> Option:
        """Returns the code that a person means by this name, or raises `InputError`."""
        found = next((code for code in self.codes if name_key(code.label) == name_key(name)), self.find(name))
        if found is None:
            raise InputError(f"there is no code {quoted(name)}. There are {listed(c.label for c in self.codes)}.")
        return found

    def label_of(self, stored: str) -> str:
        """Returns the name that is shown for a passage's code."""
        code = self.find(stored)
        return code.label if code else f"{stored.removeprefix(PROPOSED)} (proposed)"

    def with_children(self, value: str) -> set[str]:
        """Returns a code's value, and those of the codes under it."""
        return {value, *(str(code.value) for code in self.codes if code.parent == value)}

    def current(self, passages: Iterable[Passage]) -> tuple[Passage, ...]:
        """Returns passages with the values that their codes have today. Raises `InputError` for an unknown code."""
        found = []
        for passage in passages:
            is_open = passage.proposal.strip() and not self.find(passage.code)
            value = passage.code if is_open else str((self.find(passage.code) or self.named(passage.code)).value)
            found.append(passage if value == passage.code else msgspec.structs.replace(passage, code=value))
        return in_order(found)

    def adding(self, codes: Iterable[Option]) -> "Codebook":
        """Adds codes, named by their labels. Each takes over whatever was proposed under its name."""
        added: dict[str, Option] = {}
        for code in codes:
            label = self._free_name(code.label)
            if name_key(label) in added:
                raise InputError(f"The code {quoted(label)} is given twice.")
            parent = code.parent and str((added.get(name_key(code.parent)) or self.named(code.parent)).value)
            proposed = () if self.find(PROPOSED + label) else (PROPOSED + label,)
            formerly = tuple(dict.fromkeys([*code.formerly, *proposed]))
            added[name_key(label)] = replace(code, value=label, label=label, parent=parent, formerly=formerly)
        return Codebook((*self.codes, *added.values()))

    def renaming(self, code: Option, name: str) -> "Codebook":
        """Gives a code another name. Tables call it by the new one too, unless it had a short value of its own."""
        label = self._free_name(name, code)
        if code.value != code.label:
            return self.replacing(code, replace(code, label=label))
        formerly = tuple(each for each in _stored_as(code) if name_key(each) != name_key(label))
        return self.replacing(code, replace(code, value=label, label=label, formerly=formerly))

    def forgetting(self, is_gone: Callable[[str], object] = bool) -> "Codebook":
        """Drops some or all of the former names. It is for a study in which no stored passage has them."""
        kept = (tuple(name for name in code.formerly if not is_gone(name)) for code in self.codes)
        return Codebook(tuple(replace(code, formerly=own) for code, own in zip(self.codes, kept, strict=True)))

    def merging(self, stored: str, into: Option) -> "Codebook":
        """Gives all the passages of one code, or of an open proposal, to another code."""
        leaving = self.find(stored)
        if leaving == into:
            raise InputError("A code cannot be merged into itself.")
        if leaving is None:
            return self.replacing(into, replace(into, formerly=(*into.formerly, stored)))
        staying = replace(
            into,
            formerly=(*into.formerly, *_stored_as(leaving)),
            examples=tuple(dict.fromkeys([*into.examples, *leaving.examples])),
            parent="" if into.parent == leaving.value else into.parent,
        )
        codes = []
        for code in self.codes:
            if code == into:
                codes.append(staying)
            elif code.parent == leaving.value:
                codes.append(replace(code, parent=staying.parent or str(staying.value)))
            elif code != leaving:
                codes.append(code)
        return Codebook(tuple(codes))

    def replacing(self, old: Option, new: Option) -> "Codebook":
        """Puts one code in the place of another, whose children it keeps."""
        codes = []
        for code in self.codes:
            if code == old:
                codes.append(new)
            else:
                codes.append(replace(code, parent=str(new.value)) if code.parent == old.value else code)
        return Codebook(tuple(codes))

    def _free_name(self, name: str, owner: Option | None = None) -> str:
        label = clean_name(name, "code")
        other = self.find(label)
        if other is None or other == owner:
            return label
        if name_key(other.label) == name_key(label):
            raise InputError(f"There is already a code {quoted(label)}. To make one code of two, merge them.")
        raise InputError(
            f"Earlier passages and tables say {quoted(label)} for what is now {quoted(other.label)}, so the name "
            "cannot be used again. Choose another."
        )
