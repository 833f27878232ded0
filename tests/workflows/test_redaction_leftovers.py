import samples
from earwitness.domain import edits
from earwitness.workflows.verify import queue, scan


def opened(project):
    said = [("Ng, Ada", "interviewer", "So, Steve, was that right?"), ("Wright, Steve", "participant", "Yes, Ada.")]
    turns = [dict(zip(("speaker", "role", "text"), each, strict=True)) for each in said]
    samples.add(project, [{"id": "one", "turns": turns}])
    return samples.review(project, "one")


def redact(review, name):
    review.edit("redacted", lambda turns: edits.rename(turns, name, edits.REDACTED), [name])


def test_a_first_name_that_outlives_the_full_one_is_a_finding_here_and_in_the_queue(project):
    redact(review := opened(project), "Wright, Steve")
    review.save()
    assert [(each.turns, each.span) for each in review.findings if each.kind == "personal_data"] == [((1,), (4, 9))]
    scan.scan(project)
    assert ["personal_data" in entry.findings for entry in queue.with_risks(project).values()] == [True]


def test_two_redacted_speakers_stay_two(project):
    review = opened(project)
    for name in ("Wright, Steve", "Ng, Ada"):
        redact(review, name)
    assert [turn.speaker for turn in review.turns] == ["[redacted] 2", "[redacted]"]
