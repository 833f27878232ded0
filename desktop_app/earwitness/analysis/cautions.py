"""What a reader should know before trusting a criterion's alpha."""

from collections.abc import Iterator, Mapping

from earwitness.domain.agreement.results import CriterionResult
from earwitness.domain.estimate import FEW_CLUSTERS, RESAMPLES, TENTATIVE
from earwitness.domain.words import listed, plural, quoted

_DOMINANT = 0.7  # the share of answers at which one label dominates
_HIGH_AGREEMENT = 0.75


def is_dominated(result: CriterionResult) -> bool:
    """Tells whether raters mostly agree, and alpha is low only because one label makes up most of the answers."""
    raw = result.estimates.get("percent_agreement")
    if result.level.is_set or result.alpha.value is None or raw is None or raw.value is None:
        return False
    dominates = max(result.distribution.values(), default=0) >= _DOMINANT * result.n_ratings
    return dominates and raw.value >= _HIGH_AGREEMENT and result.alpha.value < TENTATIVE


def cautions(result: CriterionResult) -> Iterator[str]:
    """Yields a sentence for each reason that alpha, or its interval, could mislead."""
    alpha = result.alpha
    if result.dropped_as_not_blind:
        yield (
            "Answers that were given after seeing others' are left out, with no blind answer in their place. If raters "
            "were shown the disputed items, those that remain had agreed already, and alpha is too high."
        )
    if alpha.value is None:
        yield f"Alpha is undefined because {alpha.reason}."
        return
    if is_dominated(result):
        raw = result.estimates["percent_agreement"].value
        label, count = max(result.distribution.items(), key=lambda entry: entry[1])
        yield (
            f"Raters agree {raw:.0%} of the time, yet alpha is low, because {quoted(label)} makes up "
            f"{count / result.n_ratings:.0%} of the answers. That much agreement is largely expected by chance, "
            "and alpha turns on the few other answers. Gwet's AC1 is less affected."
        )
    if alpha.resamples_dropped:
        yield f"Alpha was undefined in {alpha.resamples_dropped:,} of {RESAMPLES:,} resamples, which were dropped."
    if alpha.no_interval:
        yield f"Alpha has no interval, since {alpha.no_interval}."
    elif alpha.clusters < FEW_CLUSTERS:
        clusters = plural(alpha.clusters, "interview" if result.by_interview else "item")
        yield f"The intervals rest on only {clusters}. Below {FEW_CLUSTERS} they tend to be too narrow."
    if alpha.low is not None and alpha.high is not None and alpha.high - alpha.low < 1e-9:
        yield "The interval has no width because every part of the sample gives the same figure. That is not certainty."


def exclusion_caution(excluded: Mapping[str, str], everyone: CriterionResult) -> str:
    """Says who was excluded and why, and what alpha is with them."""
    who = listed(f"{name} ({reason})" for name, reason in excluded.items())
    return f"Excluded from these figures: {who}. With every rater, α is {everyone.alpha}."
