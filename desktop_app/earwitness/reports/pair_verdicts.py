"""What the votes on pairs show, as sentences."""

from collections.abc import Iterator

from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.estimate import FEW_CLUSTERS, Estimate, Undefined, p_text
from earwitness.domain.pairs.preference import (
    CHANCE,
    FEWEST_PAIRINGS,
    Accuracy,
    JudgePreference,
    NotShown,
    Preference,
    Told,
)
from earwitness.domain.words import listed, plural, quoted
from earwitness.reports import wording

_MOST_NAMED = 3
_FEW_RATERS = 5
_REASONS = {
    NotShown.FEW_PAIRINGS: f"there are under {FEWEST_PAIRINGS} pairings",
    NotShown.NO_CONTROL: "no control pairs show that these raters can tell anything apart",
    NotShown.CONTROL_MISSED: "the raters are not shown to tell even the control pairs apart",
    NotShown.ONE_RATER: "the votes are not known to come from more than one rater",
    NotShown.UNEVEN_SIDES: "the person was more often on one side, which a habit could favour",
    NotShown.SYSTEMS_DIFFER: "it is not shown for each system",
}
_REMEDIES = {
    NotShown.FEW_PAIRINGS: "more pairings",
    NotShown.NO_CONTROL: "control pairs for every rater",
    NotShown.CONTROL_MISSED: "more control pairs or more careful raters",
    NotShown.ONE_RATER: "two or more named raters",
    NotShown.UNEVEN_SIDES: "balanced sides",
    NotShown.SYSTEMS_DIFFER: "a verdict on each",
}


def voted(analysis: Analysis) -> list[tuple[CriterionResult, Preference]]:
    """Lists the criteria on which people chose a side, with their votes. A guess at the person comes first."""
    found = [(each, each.preference) for each in analysis.criteria if each.preference and each.preference.votes]
    return sorted(found, key=lambda entry: (entry[0].name != analysis.primary, not entry[1].asks_for_person))


def _of(share: Estimate, things: str) -> str:
    """Writes a share as in "58% of pairs (51 to 65)"."""
    ends = "no interval"
    if share.low is not None and share.high is not None:
        ends = f"{share.low * 100:.0f} to {share.high * 100:.0f}"
    return f"{share.value:.0%} of {things} ({ends})"


def conclusions(analysis: Analysis) -> Iterator[str]:
    """Yields a paragraph on the people's votes for each criterion, and then one on each judge's."""
    for result, votes in voted(analysis):
        sentences = [_lead(result, votes, analysis)]
        if votes.accuracy and votes.accuracy.verdict:
            sentences += [_verdict(votes.accuracy, votes), *_by_system(votes)]
        yield " ".join([*sentences, *_position(votes), _basis(result, votes)])
    for result in analysis.criteria:
        for judge in result.judges:
            if judge.preference and (said := judge_sentence(judge.preference)):
                yield f"{_on(result, analysis, 'The')} judge {quoted(judge.name)} {said}"


def headline(analysis: Analysis) -> str:
    """Says in two sentences what the votes on the first criterion show, or returns "" if there are none."""
    for result, votes in voted(analysis):
        lead = _lead(result, votes, analysis)
        return f"{lead} {_verdict(votes.accuracy, votes)}" if votes.accuracy and votes.accuracy.verdict else lead
    return next(conclusions(analysis), "")


def _on(result: CriterionResult, analysis: Analysis, word: str) -> str:
    """Returns a sentence's first word, after the criterion's name if there are several that choose a side."""
    if sum(each.preference is not None for each in analysis.criteria) == 1:
        return word
    return f"On {quoted(result.label)}, {word.lower()}"


def _lead(result: CriterionResult, votes: Preference, analysis: Analysis) -> str:
    raters = _on(result, analysis, "One rater" if votes.raters == 1 else "Raters")
    after = wording.discussed([result])
    if votes.accuracy:
        whom = "the person" if votes.asks_for_person else "the correct answer"
        return f"{raters} picked {whom} in {_of(votes.accuracy.share, 'pairs')}{after}."
    if len(votes.records) < 2:
        if votes.left_share.value is None:
            return f"{raters} called every pair a tie."
        chose = _of(votes.left_share, "the votes for a side")
        return f"{raters} chose the left in {chose}{after}. There is no ranking: {Undefined.ONE_SYSTEM}."
    first, second, *others = votes.records
    share = votes.records[first].share
    if not others and share.value is not None:
        ties = ", with a tie as half" if votes.ties else ""
        is_ahead = (share.low or 0) > CHANCE
        doubt = "" if is_ahead else ", which does not show that either is preferred"
        if votes.first_position.value is not None and votes.strengths[first].low is not None:
            if is_ahead and votes.level_with_first:
                doubt = ", but once position is allowed for, neither is shown to be preferred"
            elif not is_ahead and not votes.level_with_first:
                doubt = f", and once position is allowed for, {quoted(first)} is shown to be preferred"
        if votes.left_share.reason is Undefined.FIXED_SIDES:
            doubt += ", though the two never changed sides"
        return f"{raters} chose {quoted(first)} over {quoted(second)} in {_of(share, 'pairs')}{ties}{after}{doubt}."
    if votes.strengths[first].value is None:
        return f"{_on(result, analysis, 'The')} {len(votes.records):,} systems have no ranking, {why_unranked(votes)}."
    text = f"{_on(result, analysis, 'Of')} {len(votes.records):,} systems, {quoted(first)} ranks first{after}"
    text += f" and won {_of(share, 'its pairs')}"
    level = votes.level_with_first
    if not level:
        return f"{text}. It is shown to be ahead of every other."
    rivals = listed(map(quoted, level), "or") if len(level) <= _MOST_NAMED else f"{len(level):,} of the others"
    if len(level) > max(_MOST_NAMED, len(others)):
        rivals = "any other"
    return f"{text}, but it is not shown to be ahead of {rivals}."


def why_unranked(votes: Preference) -> str:
    """Returns a clause on why the systems have no strengths."""
    causes = []
    for reason, verb in ((Undefined.NEVER_LOST, "never lost"), (Undefined.NEVER_WON, "never won")):
        if names := [quoted(name) for name, strength in votes.strengths.items() if strength.reason is reason]:
            causes.append(f"{listed(names, limit=_MOST_NAMED)} {verb}")
    return f"since {', and '.join(causes) or votes.tie.reason}"


def _verdict(found: Accuracy, votes: Preference) -> str:
    systems = listed(map(quoted, votes.by_system)) if len(votes.by_system) == 1 else "the models' text"
    margin = f"the margin of {CHANCE - votes.margin:.0%} to {CHANCE + votes.margin:.0%}"
    tested = f"the {found.tested_level:.0%} interval"
    if found.tested:
        tested += f" ({found.tested[0] * 100:.1f} to {found.tested[1] * 100:.1f})"
    if found.verdict is Told.DISTINGUISHABLE:
        if (found.share.value or 0) < CHANCE:
            return f"That is below chance: they took {systems} for the person more often than the person."
        return f"That is above chance, so they can tell {systems} from a person."
    if found.verdict is Told.INDISTINGUISHABLE and votes.control:
        return (
            f"To them {systems} is indistinguishable from a person: {tested} lies within {margin}, and they turned "
            f"down the poor side in {_of(votes.control, 'control pairs')}."
        )
    reasons = _REASONS | {NotShown.WIDE_INTERVAL: f"{tested} reaches beyond {margin}"}
    why = ", and ".join(reasons[reason] for reason in found.withheld_because)
    settle = f"to settle it would take {remedies(found)}"
    return f"Whether they can tell {systems} from a person is inconclusive, since {why}; {settle}."


def remedies(found: Accuracy) -> str:
    """Says what would settle a verdict that was withheld."""
    needed = [_REMEDIES[reason] for reason in found.withheld_because if reason in _REMEDIES]
    if found.more_pairings:
        needed.insert(0, f"about {found.more_pairings:,} more pairings")
    return ", and ".join(needed)


def _by_system(votes: Preference) -> Iterator[str]:
    if len(votes.by_system) < 2:
        return
    clauses = []
    for verdict in Told:
        if names := [quoted(name) for name, found in votes.by_system.items() if found.verdict is verdict]:
            clauses.append(f"{verdict} for {listed(names, limit=_MOST_NAMED + 1)}")
    yield f"System by system, the verdict is {'; '.join(clauses)}."


def _position(votes: Preference) -> Iterator[str]:
    """Yields a sentence on the raters' leaning to one side, if it is shown."""
    lean = votes.first_position
    if lean.low is not None and lean.high is not None and not lean.low <= 0 <= lean.high:
        side = "left" if lean.low > 0 else "right"
        yield f"The votes lean to the {side}: the left got {_of(votes.left_share, 'the votes for a side')}."


def _basis(result: CriterionResult, votes: Preference) -> str:
    given, pairings = votes.votes, votes.pairings
    if votes.accuracy:
        given, pairings = given - votes.with_no_correct_side, votes.accuracy.share.clusters
    text = f"This rests on {plural(given, 'vote')}"
    if votes.raters:
        text += f" by {plural(votes.raters, 'rater')}"
    only = "only " if pairings < FEW_CLUSTERS else ""
    return f"{text}, on {only}{plural(pairings, 'pairing' if result.by_interview else 'pair')}."


def judge_sentence(votes: JudgePreference) -> str:
    """Says, after a judge's name, how often it was right and whether the order changes its answers."""
    clauses = []
    if votes.accuracy:
        clauses.append(f"picked the correct side in {_of(votes.accuracy.share, 'pairs')}")
    if votes.both_orders:
        clauses.append(f"gave the same answer in both orders for {_of(votes.consistent, 'pairs')}")
    if not clauses:
        return ""
    text = f"{', and '.join(clauses)}."
    return f"{text} It favours {leaning(votes)}." if votes.leans else text


def leaning(votes: JudgePreference) -> str:
    """Says which position a judge favours, with the sign test."""
    first, second = votes.first_both_times, votes.second_both_times
    p = p_text(votes.sign_test_p or 0)
    return (
        f"the excerpt that it reads {'first' if first > second else 'second'} ({max(first, second):,} pairs against "
        f"{min(first, second):,}, p {p if p.startswith('<') else f'= {p}'})"
    )


def cautions(analysis: Analysis) -> Iterator[str]:
    """Yields what the intervals on votes cannot allow for."""
    said = []
    for result, votes in voted(analysis):
        if not votes.raters:
            said.append("The raters are not named, so the intervals are too narrow if a few of them gave many votes.")
        elif votes.raters < _FEW_RATERS:
            said.append(
                f"With only {plural(votes.raters, 'rater')}, intervals may be too narrow for how others would vote"
                + (", or very wide where these happen to differ." if votes.raters > 1 else ".")
            )
        if lacking := votes.with_no_correct_side:
            said.append(f"Left out of the share correct: {plural(lacking, 'vote')} on pairs with no correct side.")
        if alike := votes.within_a_system:
            said.append(f"Left out of the win shares: {plural(alike, 'vote')} on pairs with one system on both sides.")
        if not result.by_interview:
            said.append(
                "The votes do not say which pairs share an interview or a prompt. If some do, the intervals are too "
                "narrow."
            )
        if votes.left_share.reason is Undefined.FIXED_SIDES:
            said.append(f"No effect of position is measured, or allowed for: {Undefined.FIXED_SIDES}.")
    yield from dict.fromkeys(said)
