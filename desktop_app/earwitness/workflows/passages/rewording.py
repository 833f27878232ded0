"""Passing everything that researchers wrote in a coded project through one change, such as the key of pseudonyms."""

from collections.abc import Callable
from dataclasses import replace

from msgspec.structs import replace as changed

from earwitness.domain.passages.passage import in_order, reworded
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.words import name_key
from earwitness.formats.passages.coded_project import CodedProject


def reword(coded: CodedProject, change: Callable[[str], str]) -> CodedProject:
    """Changes the memos, the questions and the codebook. Two codes that come to have one name stay two."""
    criteria = []
    values = {}
    for criterion in coded.criteria:
        new, values[criterion.name] = _reworded(criterion, change)
        criteria.append(new)
    transcripts = []
    for each in coded.transcripts:
        answers = []
        for answer in each.answers:
            own = values[answer.criterion]
            passages = [reworded(passage, change) for passage in answer.passages]
            renamed = [changed(passage, code=own.get(passage.code, passage.code)) for passage in passages]
            answers.append(answer._replace(passages=in_order(renamed)))
        transcripts.append(each._replace(answers=answers))
    return replace(coded, name=change(coded.name), criteria=criteria, transcripts=transcripts)


def _reworded(criterion: Criterion, change: Callable[[str], str]) -> tuple[Criterion, dict[str, str]]:
    """Returns the criterion, and what each code's value has become."""
    names: dict[str, str] = {}
    written = [name for code in criterion.options for name in (str(code.value), code.label)]
    taken = set(map(name_key, written))
    for name in dict.fromkeys(written):
        stem = change(name)
        new = stem
        number = 1
        while new != name and name_key(new) in taken:
            number += 1
            new = f"{stem} ({number})"
        taken.add(name_key(new))
        names[name] = new
    codes = []
    for code in criterion.options:
        codes.append(
            replace(
                code,
                value=names[str(code.value)],
                label=names[code.label],
                parent=names.get(code.parent, ""),
                anchor=change(code.anchor),
                examples=tuple(map(change, code.examples)),
                formerly=(),
            )
        )
    wording = {"label": change(criterion.label), "question": change(criterion.question), "help": change(criterion.help)}
    return replace(criterion, options=tuple(codes), **wording), names  # type: ignore[arg-type]
