"""Changing a study's codebook while it is under way. No passage is lost, and packets that are out still merge."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.passages.codebook import Changed, Codebook, CodeChange
from earwitness.domain.passages.passage import PROPOSED
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Study
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.store.datasets import stored_passages
from earwitness.store.studies import studies
from earwitness.workflows.passages import codebook_files, marked, viewing
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubric_editing

_Made = tuple[Changed, str, str]  # how, the code's name afterwards, and the name that it had or took in


@dataclass(frozen=True)
class Proposal:
    """A code that raters have made up, and that the lead has neither accepted nor merged."""

    name: str
    passages: int
    raters: tuple[str, ...]


@dataclass(frozen=True)
class Usage:
    """How much each code has been used by people, in submitted items."""

    passages: Counter[str]  # by the code's value
    proposals: tuple[Proposal, ...]


def criterion_of(study: Study, name: str = "") -> Criterion:
    """Returns the criterion of this name that marks passages or, given no name, the study's only one."""
    offered = marked.passage_criteria(study)
    if not offered:
        raise InputError(f"The study {quoted(study.name)} has no codebook, since its rubric marks no passages.")
    found = [study.rubric.criterion(name)] if name else offered
    if len(found) > 1 or not found[0].marks_passages:
        raise InputError(f"Name the criterion: {listed((quoted(each.name) for each in offered), 'or')}.")
    return found[0]


def usage(project: Project, study: Study, criterion: Criterion, viewer: str = "") -> Usage:
    """Counts the passages of each code and proposal, without those in items that the viewer has yet to code."""
    unrated = viewing.limits(project, study, viewer).held_items
    counts: Counter[str] = Counter()
    names: dict[str, str] = {}
    proposers = defaultdict(set)
    for answer in marked.current(project, study, criterion):
        if answer.rater.kind is RaterKind.JUDGE or answer.item in unrated:
            continue
        for passage in answer.passages:
            if passage.proposal:
                code = PROPOSED + names.setdefault(name_key(passage.proposal), passage.proposal)
                proposers[code].add(answer.rater.name)
                counts[code] += 1
            else:
                counts[passage.code] += 1
    proposals = [
        Proposal(code.removeprefix(PROPOSED), counts.pop(code), tuple(sorted(who))) for code, who in proposers.items()
    ]
    return Usage(counts, tuple(sorted(proposals, key=lambda each: (-each.passages, each.name))))


def add(project: Project, study: Study, criterion: str, codes: Sequence[Option]) -> Study:
    """Adds codes, named by their labels, each after its parent. One that has a proposal's name accepts it."""

    def change(codebook: Codebook) -> tuple[Codebook, list[_Made]]:
        taken = {code.key for code in codebook.codes}
        changed = codebook.adding(replace(code, key="") if code.key in taken else code for code in codes)
        return changed, [(Changed.ADDED, code.label, "") for code in changed.codes[len(codebook.codes) :]]

    return _changed(project, study, criterion, change)


def import_file(project: Project, study: Study, criterion: str, path: Path) -> tuple[Study, list[str]]:
    """Adds the codes of a codebook file that the study lacks. Also returns what to tell the user, the count first."""
    read, notes = codebook_files.read(path)
    known = {name_key(code.label) for code in criterion_of(study, criterion).options}
    new = [code for code in Codebook(read).outline if name_key(code.label) not in known]
    told = [f"Added {plural(len(new), 'code')}.", *notes]
    if len(new) < len(read):
        told.insert(1, f"Already in the codebook, and left as they were: {len(read) - len(new):,}.")
    return add(project, study, criterion, new), told


def accept(project: Project, study: Study, criterion: str, proposal: str, code: Option) -> Study:
    """Makes a code of a proposal, perhaps under another name. It has all the passages that were proposed for it."""
    return add(project, study, criterion, [replace(code, formerly=(PROPOSED + proposal,))])


def revise(project: Project, study: Study, criterion: str, name: str, wanted: Option) -> Study:
    """Gives the code of this name the label, definition, examples, parent and key of `wanted`."""

    def change(codebook: Codebook) -> tuple[Codebook, list[_Made]]:
        old = codebook.named(name)
        parent = str(codebook.named(wanted.parent).value) if wanted.parent else ""
        new = replace(old, anchor=wanted.anchor, examples=wanted.examples, parent=parent, key=wanted.key)
        codebook = codebook.replacing(old, new)
        made = []
        if wanted.label != old.label:
            codebook = codebook.renaming(new, wanted.label)
            made.append((Changed.RENAMED, wanted.label, old.label))
        if (old.anchor, old.examples) != (new.anchor, new.examples):
            made.append((Changed.REDEFINED, wanted.label, ""))
        return codebook, made or [(Changed.OTHER, wanted.label, "")]

    return _changed(project, study, criterion, change)


def merge(project: Project, study: Study, criterion: str, name: str, into: str, is_proposal: bool = False) -> Study:
    """Gives all the passages of one code, or of a proposal, to another code."""

    def change(codebook: Codebook) -> tuple[Codebook, list[_Made]]:
        staying = codebook.named(into)
        stored = PROPOSED + name if is_proposal else str(codebook.named(name).value)
        was = "" if is_proposal else codebook.label_of(stored)  # What a rater typed may name a participant.
        return codebook.merging(stored, staying), [(Changed.MERGED, staying.label, was)]

    return _changed(project, study, criterion, change)


def can_remove(project: Project, study: Study) -> bool:
    """Says whether codes can still be removed, which is until someone may have used one."""
    return not studies.is_in_use(project.db, study.id)


def remove(project: Project, study: Study, criterion: str, name: str) -> Study:
    """Takes a code out of the codebook of a study that nobody has begun."""

    def change(codebook: Codebook) -> tuple[Codebook, list[_Made]]:
        if not can_remove(project, study):
            raise InputError("Work has begun, so someone may have used this code. Merge it into another instead.")
        leaving = codebook.named(name)
        others = [code for code in codebook.codes if code != leaving]
        return Codebook(tuple(replace(c, parent="") if c.parent == leaving.value else c for c in others)), []

    return _changed(project, study, criterion, change)


def before_an_erasure(project: Project, is_erased: Callable[[str], object]) -> None:
    """Gives every stored passage its code's present name, and takes the erased words out of what codes were called.

    An erasure rewrites the names of proposals, which would otherwise part an accepted one from its passages.
    """
    db = project.db
    for study in studies.all_studies(db):
        for criterion in marked.passage_criteria(study):
            if any(code.formerly for code in criterion.options):
                stored_passages.respell(db, study.id, criterion.name, criterion.codebook.current)
                _changed(project, study, criterion.name, partial(_forgetting, is_erased))


def _forgetting(is_erased: Callable[[str], object], codebook: Codebook) -> tuple[Codebook, list[_Made]]:
    return codebook.forgetting(is_erased), [(Changed.OTHER, "", "")]


def _changed(
    project: Project, study: Study, name: str, change: Callable[[Codebook], tuple[Codebook, list[_Made]]]
) -> Study:
    """Gives a study the codebook that `change` makes of its present one, and records that if work has begun."""
    project.require_whole()
    db = project.db
    with db.writing():
        study = studies.by_id(db, study.id) or study
        old = criterion_of(study, name)
        codebook, made = change(old.codebook)
        is_in_use = studies.is_in_use(db, study.id)
        new = rubric_editing.with_codes(old, (codebook if is_in_use else codebook.forgetting()).codes, is_in_use)
        if new == old:
            return study
        rubric = replace(study.rubric, criteria=tuple(new if each == old else each for each in study.rubric.criteria))
        plan = study.plan
        if is_in_use:
            begun = studies.count_begun(db, study.id)
            changes = [CodeChange(old.name, *each, *begun, study.rubric_version) for each in made]
            plan = replace(plan, code_changes=(*plan.code_changes, *changes))
        studies.set_rubric(db, study.id, rubric)
        studies.set_plan(db, study.id, plan)
    return replace(study, rubric=rubric, plan=plan, rubric_version=rubric.version)
