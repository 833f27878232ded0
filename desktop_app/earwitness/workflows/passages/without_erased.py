"""Keeping erased people and words from coming back in a coded project."""

from dataclasses import replace

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.doubt import Doubt
from earwitness.domain.passages.shifting import all_shifted, changes_between
from earwitness.domain.transcripts.transcript import Transcript
from earwitness.domain.words import plural, quoted
from earwitness.formats.passages.coded_project import CodedProject, CodedTranscript
from earwitness.store.datasets import erasures
from earwitness.workflows.datasets.tombstones import Gate, WithdrawnNames
from earwitness.workflows.passages.rewording import reword
from earwitness.workflows.project import Project


def without_erased(project: Project, dataset: str, coded: CodedProject, label: str) -> tuple[CodedProject, str]:
    """Returns the project and the name of its file, without withdrawn interviews or words redacted for good."""
    if not erasures.latest(project.db):
        return coded, label
    gate = Gate(project.db, dataset)
    kept = []
    redacted = 0
    for each in coded.transcripts:
        admitted = _admitted(gate, each)
        if admitted is each.transcript:
            kept.append(each)
        elif admitted:
            kept.append(_moved_to(each, admitted))
            redacted += 1
    scrubber = Scrubber(gate.erased, choices=gate.choices)
    withdrawn = WithdrawnNames(project.db, 0)

    def cleaned(text: str) -> str:
        return withdrawn.taken_from(scrubber.text(text) if gate.erased else text)

    def cleaned_name(name: str) -> str:
        return withdrawn.taken_from(scrubber.for_names().name(name) if gate.erased else name)

    warnings = list(map(cleaned, coded.warnings))
    if refused := len(coded.transcripts) - len(kept):
        warnings.append(f"Left out, with their passages: {plural(refused, 'transcript')} that had been withdrawn.")
    if redacted:
        warnings.append(f"Words that were erased for good were taken out of {plural(redacted, 'transcript')}.")
    coded = replace(coded, name=cleaned_name(coded.name), transcripts=kept, warnings=warnings)
    return reword(coded, cleaned), cleaned_name(label)


def _admitted(gate: Gate, coded: CodedTranscript) -> Transcript | None:
    """An erasure knows a text by its turns, and the same text may have been read into turns then and whole now."""
    admitted = gate.admit(coded.transcript)
    if admitted is not coded.transcript or coded.other_reading is None:
        return admitted
    known = len(gate.erased)
    if gate.admit(coded.other_reading) is None:
        return None
    if len(gate.erased) == known:
        return admitted
    scrubber = Scrubber(gate.erased[known:], choices=gate.choices)
    name, source = map(scrubber.for_names().name, (admitted.id, admitted.source))
    return Transcript(name, scrubber.turns(admitted.turns), scrubber.details(admitted.details), source)


def _moved_to(coded: CodedTranscript, scrubbed: Transcript) -> CodedTranscript:
    pairs = zip(coded.transcript.turns, scrubbed.turns, strict=True)
    changes = {number: changes_between(old.text, new.text) for number, (old, new) in enumerate(pairs, 1)}
    answers = [answer._replace(passages=all_shifted(answer.passages, changes)) for answer in coded.answers]
    doubts = {}
    for concern in coded.doubts:
        reason = f"there is a doubt of the kind {quoted(concern)}. It is not quoted, as the file holds erased text."
        doubts[concern] = Doubt(scrubbed.source, quoted(scrubbed.id), reason, (concern.as_read,))
    return CodedTranscript(scrubbed, answers, coded.stretches, doubts)
