"""A rubric's guidelines and anchors, as a rater reads them."""

from collections.abc import Iterator

from earwitness.domain.document import Paragraph, Part, Section, Table
from earwitness.domain.studies.rubric import Criterion, Rubric


def guidelines_of(rubric: Rubric) -> list[Part | Section]:
    """Returns the parts of the guidelines, or a sentence that says that there are none."""
    return list(_parts(rubric)) or [Paragraph("This rubric has none.")]


def _parts(rubric: Rubric) -> Iterator[Part | Section]:
    """Yields the guidelines, and then each criterion's help and anchors.

    A line that starts with `# ` is a heading and one with `- ` a bullet. Nothing else is markup.
    """
    for line in filter(None, map(str.strip, rubric.guidelines.splitlines())):
        if line.startswith("# "):
            yield Section(line[2:], ())
        else:
            yield Paragraph(f"• {line[2:]}" if line.startswith("- ") else line)
    for criterion in rubric.criteria:
        anchors = tuple(_meanings(criterion))
        if anchors or criterion.help:
            said = (Paragraph(criterion.help),) if criterion.help else ()
            yield Section(criterion.question, (*said, Table("", (), anchors)))


def _meanings(criterion: Criterion) -> Iterator[tuple[str, str]]:
    """Yields each option that has an anchor, or each code with its parent, definition and examples."""
    codebook = criterion.codebook
    for option in codebook.outline:
        name = f"{codebook.label_of(option.parent)} › {option.label}" if option.parent else option.label
        meaning = "\n".join(filter(None, [option.anchor, *(f"“{example}”" for example in option.examples)]))
        if meaning or criterion.marks_passages:
            yield f"{option.key}  {name}".strip(), meaning
