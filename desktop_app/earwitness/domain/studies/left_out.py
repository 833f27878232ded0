"""What leaving out greetings and setting a range of lengths take from a draw, and how that is told."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from earwitness.domain.studies.greetings import LANGUAGES, MOST_OTHER_WORDS, REACH
from earwitness.domain.studies.study import Plan, Unit
from earwitness.domain.words import listed, plural, quoted

_UNEVEN = 0.25  # a difference between two groups' shares that is worth a warning


@dataclass
class LeftOut:
    """The counts for one group. Greetings go first, and lengths are counted in what remains."""

    group: str
    interviews: int = 0
    greetings: int = 0  # exchanges
    farewells: int = 0
    interviews_with_either: int = 0
    possible: int = 0  # items that could be cut, of any length
    too_short: int = 0
    too_long: int = 0
    interviews_emptied: int = 0  # which have no item left to give

    @property
    def outside_range(self) -> int:
        """The number of possible items that are too short or too long."""
        return self.too_short + self.too_long

    @property
    def where(self) -> str:
        """The words that name its group in a sentence, if it has one."""
        return f" of {quoted(self.group)}" if self.group else ""


def left_out_sentences(groups: Sequence[LeftOut], plan: Plan) -> list[str]:
    """Says how much each setting left out, group by group."""
    sentences = []
    if plan.skips_greetings:
        counts = "; ".join(
            f"{plural(each.greetings, 'opening exchange')} and {each.farewells:,} closing, in "
            f"{each.interviews_with_either:,} of the {plural(each.interviews, 'interview')}{each.where}"
            for each in groups
        )
        sentences.append(
            f"Left out as greetings and farewells: {counts}. Only set phrases in {LANGUAGES} were looked for, "
            "so some may remain."
        )
    if plan.lengths.is_set:
        noun = "candidate excerpt" if plan.unit is Unit.PAIR else f"candidate {plan.unit}"
        counts = "; ".join(
            f"{each.outside_range:,} of the {plural(each.possible, noun)}{each.where} "
            f"({each.too_short:,} too short, {each.too_long:,} too long)"
            for each in groups
        )
        sentences.append(f"Left out for not having {plan.lengths}: {counts}.")
    emptied = [plural(each.interviews_emptied, "interview") + each.where for each in groups if each.interviews_emptied]
    if emptied:
        sentences.append(f"That leaves nothing to draw from {listed(emptied)}.")
    return sentences


def uneven_warnings(groups: Sequence[LeftOut]) -> Iterator[str]:
    """Yields a warning for each setting that takes much more from one group than from another."""
    greeted = {each.group: each.interviews_with_either / each.interviews for each in groups}
    most, least = _extremes(greeted)
    if greeted[most] - greeted[least] > _UNEVEN:
        yield (
            f"Greetings or farewells were found in {greeted[most]:.0%} of the interviews of {quoted(most)} and "
            f"{greeted[least]:.0%} of those of {quoted(least)}. If the latter's were missed, they may give it away."
        )
    outside = {each.group: each.outside_range / max(each.possible, 1) for each in groups}
    most, least = _extremes(outside)
    if outside[most] - outside[least] > _UNEVEN:
        yield (
            f"The range of lengths leaves out {outside[most]:.0%} of {quoted(most)} and {outside[least]:.0%} of "
            f"{quoted(least)}, so the items of {quoted(most)} are less typical of it, which may bias the comparison."
        )


def _extremes(shares: dict[str, float]) -> tuple[str, str]:
    return max(shares, key=shares.__getitem__), min(shares, key=shares.__getitem__)


def method_sentences(plan: Plan) -> Iterator[str]:
    """Yields what a report's method says of these settings."""
    if plan.skips_greetings:
        yield (
            f"Greetings and farewells were left out before the draw, by one rule for every interview: up to {REACH} "
            f"exchanges from each end, as far as the last with a set phrase in {LANGUAGES}, stopping at any answer "
            f"with over {MOST_OTHER_WORDS} words besides such courtesies. The rule can miss some."
        )
    if plan.lengths.is_set:
        what = "Each side of a pair" if plan.unit is Unit.PAIR else "Each item"
        yield f"{what} had to have {plan.lengths}, counting all speakers, before any masking."
    if plan.is_narrowed:
        yield "The results describe only the material that remained."
