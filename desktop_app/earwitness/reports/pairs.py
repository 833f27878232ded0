"""The figures on pairs in a report: win shares, the ranking, position effects and the judges, with their method."""

from collections.abc import Iterator

from earwitness.domain.agreement.results import UNNAMED, Analysis
from earwitness.domain.document import Figure, Paragraph, Part, Section, Table
from earwitness.domain.estimate import p_text
from earwitness.domain.pairs.preference import CHANCE, TOLERATED_LEAN, JudgePreference, Preference
from earwitness.reports import cells, charts, pair_verdicts, wording

_MOST_CHARTED = 30
_TIES = "A tie counts as half."


def sections(analysis: Analysis, with_charts: bool = True) -> Iterator[Section]:
    """Yields a section for each criterion that chooses a side."""
    for result in analysis.criteria:
        parts: list[Part] = []
        if result.preference and result.preference.votes:
            parts += _of_people(result.preference, result.label, with_charts)
        parts += judge_tables({judge.name: judge.preference for judge in result.judges if judge.preference})
        if parts:
            title = "The votes" if result.label == UNNAMED else f"{wording.titled(result)}: the votes"
            yield Section(title, tuple(parts), level=2)


def _of_people(votes: Preference, label: str, with_charts: bool) -> Iterator[Part]:
    if votes.accuracy:
        yield from _accuracy(votes, label, with_charts)
    if len(votes.records) > 1:
        rows = []
        for name, record in votes.records.items():
            counts = (record.wins, record.losses, record.ties, record.share.n)
            rows.append((name, cells.percent(record.share), *map("{:,}".format, counts)))
        header = ("System", "Win share (95% interval)", "Won", "Lost", "Tied", "Pairs")
        yield cells.table(
            f"Win shares. {_TIES}" if votes.ties else "Win shares", header, rows, () if votes.ties else ["Tied"]
        )
        yield from _ranking(votes, label, with_charts)
    yield _position(votes)


def _accuracy(votes: Preference, label: str, with_charts: bool) -> Iterator[Part]:
    each = dict(votes.by_system)
    if votes.accuracy and len(each) != 1:
        each = {"All systems": votes.accuracy} | each
    picked = "Picked the person" if votes.asks_for_person else "Picked the correct answer"
    if with_charts:
        shares = [(name, found.share) for name, found in each.items()][:_MOST_CHARTED]
        if votes.control:
            shares.append(("Control pairs", votes.control))
        lines = [charts.Line(name, share, cells.percent(share)) for name, share in shares]
        drawing = charts.intervals(lines, (CHANCE, "chance"), is_share=True, row_height=charts.TIGHT_ROW + 5)
        yield Figure(
            drawing, f"{label}, correct answers", f"{picked}, by the system on the other side, with 95% intervals."
        )
    rows = []
    for name, found in each.items():
        verdict = (found.verdict or "").capitalize()
        if found.withheld_because:
            verdict += f": needs {pair_verdicts.remedies(found)}"
        rows.append((name, cells.percent(found.share), cells.brief(found.d_prime), cells.size(found.share), verdict))
    header = ("Against", "Share (95% interval)", "d′", "Pairs", "Verdict")
    yield cells.table(picked, header, rows, () if votes.asks_for_person else ["Verdict"])
    if votes.by_confidence:
        sure = [(said, cells.percent(share), cells.size(share)) for said, share in votes.by_confidence.items()]
        yield cells.table(f"{picked}, by confidence", ("Confidence", "Share (95% interval)", "Pairs"), sure)


def _ranking(votes: Preference, label: str, with_charts: bool) -> Iterator[Part]:
    strengths = votes.strengths
    if any(strength.value is None for strength in strengths.values()):
        yield Paragraph(f"There is no ranking by strength, {pair_verdicts.why_unranked(votes)}.", caution=True)
        return
    if with_charts and len(strengths) > 2:
        lines = [charts.Line(name, strength, str(strength)) for name, strength in strengths.items()]
        caption = "Strengths in log-odds, with 95% intervals."
        if len(lines) > _MOST_CHARTED:
            caption += f" It has room for the first {_MOST_CHARTED} of {len(lines):,}."
        drawing = charts.intervals(lines[:_MOST_CHARTED], (0, "average"), row_height=charts.TIGHT_ROW)
        yield Figure(drawing, f"{label}, ranking", caption)
    rows = []
    for place, (name, strength) in enumerate(strengths.items()):
        rank = 1 + sum((other.value or 0) > (strength.value or 0) + 1e-6 for other in strengths.values())
        behind = "Not shown" if name in votes.level_with_first else "Yes"
        rows.append((name, str(rank), str(strength), behind if place else cells.BLANK))
    yield cells.table("Ranking", ("System", "Rank", "Strength (95% interval)", "Behind the first"), rows)


def _position(votes: Preference) -> Table:
    rows = [
        ("Chose the left, of the votes for a side", cells.percent(votes.left_share), cells.size(votes.left_share)),
        ("Advantage of the left, in log-odds (θ)", str(votes.first_position), cells.size(votes.first_position)),
    ]
    if votes.ties:
        rows.append(("Odds of a tie against a win, between equals (ν)", str(votes.tie), cells.size(votes.tie)))
    if votes.control:
        rows.append(("Chose the sound side of a control pair", cells.percent(votes.control), cells.size(votes.control)))
    return cells.table("Position and other checks", ("Figure", "Value (95% interval)", "Pairs"), rows)


def judge_tables(judges: dict[str, JudgePreference]) -> Iterator[Table]:
    """Yields the tables on these judges' votes: in both orders, against the correct answers, and by system."""
    orders = []
    right = []
    shares = []
    for name, votes in judges.items():
        if votes.both_orders:
            counts = (votes.first_both_times, votes.second_both_times)
            p = cells.BLANK if votes.sign_test_p is None else p_text(votes.sign_test_p)
            orders.append(
                (name, cells.percent(votes.consistent), *map("{:,}".format, counts), p, f"{votes.both_orders:,}")
            )
        if found := votes.accuracy:
            control = cells.percent(votes.control) if votes.control else cells.BLANK
            right.append((name, found.share.as_percent, cells.brief(found.d_prime), cells.size(found.share), control))
        for system, record in votes.records.items():
            shares.append((name, system, cells.percent(record.share), cells.size(record.share)))
    if orders:
        header = ("Judge", "Consistent", "First both times", "Second both times", "Sign test, p", "Pairs")
        yield cells.table("Judges in both orders", header, orders)
    if right:
        without = () if any(votes.control for votes in judges.values()) else ["On controls"]
        caption = "Judges against the correct answers. A flip counts as half."
        yield cells.table(caption, ("Judge", "Correct (95% interval)", "d′", "Pairs", "On controls"), right, without)
    if shares:
        yield cells.table("Judges' win shares", ("Judge", "System", "Win share (95% interval)", "Pairs"), shares)


def method(analysis: Analysis) -> Iterator[str]:
    """Yields the method's paragraphs on pairs."""
    voted = [votes for _, votes in pair_verdicts.voted(analysis)]
    if voted:
        yield (
            "A win share counts a tie as half. Strengths are the maximum-likelihood estimates of Davidson's model "
            "(Davidson, 1970) with a term for position, centred on 0. A term that the votes cannot fit is left out. "
            "The variance of a share or a strength is taken over pairings of interviews (or over pairs, where those "
            "are not known), is never below that of independent votes, and gains whatever raters differ by beyond "
            "chance, with degrees of freedom by Satterthwaite (1946). A share has a Wilson interval at the sample "
            "size that this variance implies. For the effects of position and ties, named raters are the main unit. "
            "Agreement is on the excerpt chosen, whichever side it was shown on."
        )
    for votes in [each for each in voted if each.asks_for_person][:1]:
        yield (
            "Guesses are set against a chance of 50%, and d′ is √2 times the normal quantile of the share correct. A "
            "system is distinguishable if the 95% interval excludes chance. It is indistinguishable if the 90% "
            f"interval lies within {votes.margin * 100:g} percentage points of chance (Schuirmann, 1987), and the same "
            "raters beat chance by more than that on control pairs. That margin is the study's, or 10 points if the "
            "study's is wider. With several systems both tests have Bonferroni's correction."
        )
    if any(judge.preference and judge.preference.both_orders for each in analysis.criteria for judge in each.judges):
        yield (
            "A judge answered each pair in both orders, and an answer that the order changed counts as a tie. It "
            "cannot stand in for a rater if an exact sign test of “first both times” against “second both times” "
            f"gives p < 0.05, and they differ by over {TOLERATED_LEAN:.0%} of the pairs."
        )
