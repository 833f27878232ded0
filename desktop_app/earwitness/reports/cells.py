"""Figures as the cells of a table, and tables of figures."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from earwitness.domain.document import Table
from earwitness.domain.estimate import Estimate, decimal
from earwitness.domain.words import plural

BLANK = "–"
_STATISTICS_ABREAST = 3


def brief(estimate: Estimate | None) -> str:
    """Returns the figure with its interval, but without the reason if it is undefined."""
    if estimate is None:
        return BLANK
    return estimate.figure if estimate.value is None else str(estimate)


def percent(estimate: Estimate) -> str:
    """Returns the figure in whole percents, with the reason if it is undefined."""
    if estimate.value is None:
        return str(estimate)
    interval = "no interval" if estimate.low is None else f"{estimate.low:.0%} to {estimate.high:.0%}"
    return f"{estimate.value:.0%} ({interval})"


def size(estimate: Estimate) -> str:
    """Returns how many items, or turns, the figure rests on."""
    return f"{estimate.n:,}" if estimate.n else BLANK


def counted(figures: Iterable[int], noun: str) -> str:
    """Writes how many there are, as `14 interviews` or, where the counts differ, `12 to 14 interviews`."""
    counts = sorted(figures)
    most = plural(counts[-1], noun)
    return most if counts[0] == counts[-1] else f"{counts[0]:,} to {most}"


def spread(figures: Iterable[float], write: Callable[[float], str] = decimal) -> str:
    """Writes the lowest and the highest figure, or one of them if they read the same."""
    ordered = sorted(figures)
    lowest = write(ordered[0])
    highest = write(ordered[-1])
    return lowest if lowest == highest else f"{lowest} to {highest}"


def table(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]], without: Collection[str] = ()) -> Table:
    """Makes a table, less the columns whose headings are in `without`."""
    kept = [at for at, heading in enumerate(header) if heading not in without]

    def trimmed(row: Sequence[str]) -> tuple[str, ...]:
        return tuple(row[at] for at in kept)

    return Table(caption, trimmed(header), tuple(map(trimmed, rows)))


def statistics_tables(
    caption: str, names: Mapping[str, str], criteria: Sequence[tuple[str, Mapping[str, Estimate]]]
) -> Iterator[Table]:
    """Tabulates the statistics in `names`, each with its n: downwards for one criterion, and across for several."""
    present = [name for name in names if any(name in estimates for _, estimates in criteria)]
    if len(criteria) == 1 and present:
        estimates = criteria[0][1]
        lines = [(names[name], _in_its_form(name, estimates[name]), size(estimates[name])) for name in present]
        yield table(caption, ("Statistic", "Value (95% interval)", "n"), lines)
        return
    for start in range(0, len(present), _STATISTICS_ABREAST):
        abreast = present[start : start + _STATISTICS_ABREAST]
        header = ["Criterion"]
        for name in abreast:
            header += [names[name], "n"]
        rows = []
        for label, estimates in criteria:
            row = [label]
            for name in abreast:
                found = estimates.get(name)
                row += [_in_its_form(name, found), size(found)] if found else [BLANK, BLANK]
            if set(row[1:]) != {BLANK}:
                rows.append(row)
        yield table(f"{caption}, continued" if start else caption, header, rows)


def _in_its_form(name: str, estimate: Estimate) -> str:
    return percent(estimate) if name == "percent_agreement" else str(estimate)
