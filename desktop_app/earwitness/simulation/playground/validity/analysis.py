"""Working out predictive validity, by pairing simulated with human interviews of one interviewer and topic."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from statistics import fmean

import numpy as np

from earwitness.domain.judges.can_stand_in import Verdict
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.values import as_number
from earwitness.domain.simulation.evaluation import Evaluation
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.simulation.judge_standing import standing_of
from earwitness.simulation.playground.card import rater_study, selection
from earwitness.simulation.playground.card.analysis import mixed, scored
from earwitness.simulation.playground.card.measures import MEASURES, SURVEYS, Measure
from earwitness.simulation.playground.card.report import POOR_TRANSFER
from earwitness.simulation.playground.card.results import ScoredInterview
from earwitness.simulation.playground.validity.report import document, headline, report_json, sections, summary_text
from earwitness.simulation.playground.validity.results import Correlation, ScorePair, Survey, Validity
from earwitness.simulation.reporter import Reporter
from earwitness.stats.correlation import pearson, spearman
from earwitness.store.simulation import playground
from earwitness.workflows.project import Project

_FEW_PAIRS = 10


def of_judge(project: Project, datasets: Sequence[str] = (), name: str = "", progress: Progress = QUIETLY) -> Validity:
    """Works out the validity of these datasets, or of all, as the named judge or the newest scored them."""
    judge = selection.judge_named(project, name)
    interviews, cautions = scored(project, datasets, judge, progress)
    groups = defaultdict[tuple[Origin, str, str], list[ScoredInterview]](list)
    for each in interviews:
        details = each.summary.details
        if details.interviewer and details.topic and details.origin is not Origin.UNKNOWN:
            groups[details.origin, name_key(details.interviewer), name_key(details.topic)].append(each)
    if unplaced := len(interviews) - sum(map(len, groups.values())):
        cautions.append(
            f"Left out, lacking an origin, an interviewer or a topic: {plural(unplaced, 'interview')}. Set those "
            "details on the Verify page, or with a metadata sheet."
        )
    if lacking := sum(None in each.values.values() for each in chain.from_iterable(groups.values())):
        cautions.append(f"The judge has not scored all of {plural(lacking, 'interview')}, so some means lack them.")
    cautions += mixed(
        {f"{asker} on {topic}": own for (origin, asker, topic), own in groups.items() if origin is Origin.GENERATED}
    )
    tried = rater_study.of(project, judge, progress) if judge else {}
    judged = [measure for measure in MEASURES if measure.criteria and measure.is_published]
    standings = [standing_of(tried[m.name], m.criteria.values()) for m in judged] if judge else []
    if doubtful := sum(standing != Verdict.CAN_STAND_IN.label for standing in standings):
        which = f"{doubtful} of its {len(judged)} measures"
        cautions.insert(0, f"The judge is not shown to match people on {which}, and scores both sides.")
    sides = [_side(own) for own in groups.values()]
    source = f"the judge {quoted(judge.rater.name)}" if judge else "the measures that need no judge"
    real = [each for each in interviews if each.summary.details.origin is Origin.HUMAN]
    return _validity(project, source, sides, cautions, real)


def of_files(project: Project) -> Validity:
    """Works out the validity of the evaluation files that have been imported."""
    sides = playground.evaluations(project.db)
    judges = sorted({each.judge or "not stated" for each in sides})
    cautions = ["The package scores a failed call as the lowest point or as “no”, and its files do not show where."]
    if len(judges) > 1:
        cautions.append(f"The files have different judges: {listed(judges)}.")
    return _validity(project, "imported evaluation files", sides, cautions, ())


def _side(interviews: Sequence[ScoredInterview]) -> Evaluation:
    scores = defaultdict[str, list[float]](list)
    for each in interviews:
        for name, value in (*each.values.items(), *_own_scores(each).items()):
            if value is not None:
                scores[name].append(value)
    details = interviews[0].summary.details
    return Evaluation("", details.origin, details.interviewer, details.topic, "", scores)


def _own_scores(interview: ScoredInterview) -> dict[str, float | None]:
    return {key: as_number(interview.summary.details.group(key)) for key in SURVEYS.values()}


def _validity(
    project: Project, source: str, sides: Sequence[Evaluation], cautions: list[str], real: Sequence[ScoredInterview]
) -> Validity:
    placed = {(each.origin, name_key(each.topic), name_key(each.interviewer)): each for each in sides}
    pairs = []
    lacking: dict[str, list[Evaluation]] = {"human": [], "simulated": []}  # by the side that they lack
    for topic, interviewer in sorted({(topic, interviewer) for _, topic, interviewer in placed}):
        simulated = placed.get((Origin.GENERATED, topic, interviewer))
        human = placed.get((Origin.HUMAN, topic, interviewer))
        if simulated and human:
            pairs.append((simulated, human))
        elif simulated:
            lacking["human"].append(simulated)
        elif human:
            lacking["simulated"].append(human)
    for side, alone in lacking.items():
        if alone:
            names = listed((f"{quoted(each.interviewer)} on {quoted(each.topic)}" for each in alone), limit=5)
            cautions.append(f"With no {side} partner: {names}.")
    if 0 < len(pairs) < _FEW_PAIRS:
        cautions.append(f"With only {plural(len(pairs), 'pair')}, a correlation says little.")
    if len({name_key(human.topic) for _, human in pairs}) > 1:
        cautions.append(
            "Pairs share interviewers and topics, so the intervals, which take them as independent, may be too narrow. "
            "A correlation can also come from differences between topics."
        )
    measures = [m for m in MEASURES if m.name != "insights"]  # Nothing is planted in real people.
    return Validity(
        source,
        project.notice,
        tuple((h.interviewer, h.topic, _size(s.scores), _size(h.scores)) for s, h in pairs),
        tuple(_correlation(m, _means(pairs, m.name, m.name)) for m in measures),
        tuple(_surveys(real, pairs)),
        (POOR_TRANSFER, *cautions),
    )


def _size(scores: Mapping[str, Sequence[float]]) -> int:
    return max(map(len, scores.values()), default=0)


def _means(pairs: Sequence[tuple[Evaluation, Evaluation]], simulated: str, human: str) -> Iterator[ScorePair]:
    for made, real in pairs:
        if made.scores.get(simulated) and real.scores.get(human):
            yield ScorePair(real.interviewer, real.topic, fmean(made.scores[simulated]), fmean(real.scores[human]))


def _correlation(measure: Measure, found: Iterable[ScorePair]) -> Correlation:
    pairs = tuple(found)
    simulated = np.array([pair.simulated for pair in pairs])
    human = np.array([pair.human for pair in pairs])
    return Correlation(measure, pairs, pearson(simulated, human), spearman(simulated, human))


def _surveys(real: Sequence[ScoredInterview], pairs: Sequence[tuple[Evaluation, Evaluation]]) -> Iterator[Survey]:
    """Yields a survey for each measure on which any real participant gave a score of their own."""
    for measure in MEASURES:
        if measure.name not in SURVEYS:
            continue
        key = SURVEYS[measure.name]
        has_scores = False
        judged = []
        for each in real:
            own = _own_scores(each)[key]
            if own is None:
                continue
            has_scores = True
            by_judge = each.values[measure.name]
            if by_judge is not None:
                judged.append(ScorePair(each.summary.details.interviewer, each.summary.details.topic, by_judge, own))
        if has_scores:
            yield Survey(_correlation(measure, judged), _correlation(measure, _means(pairs, measure.name, key)))


def _refusal(validity: Validity) -> str:
    return "" if validity.pairs or validity.surveys else " ".join([headline(validity), *validity.cautions[1:]])


REPORTER = Reporter(headline, sections, summary_text, document, report_json, _refusal)
