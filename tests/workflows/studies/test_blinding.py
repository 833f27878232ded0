import numpy as np
import pytest

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.studies.cues import Cue
from earwitness.domain.studies.masking import masked, names_in
from earwitness.domain.studies.study import Unit
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.stats.separation import separation
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.studies import blinding, studies
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import deciding

TELLS = {
    Cue.MARKDOWN: "It was **very** hard. {}",
    Cue.ASSISTANT: "That's a great question! {}",
    Cue.MARKS: "[laughs] {}",
    Cue.NAMES: "Well, Ines, {}",
    Cue.TYPOGRAPHY: "It’s odd—yes. {}",
}


@pytest.mark.parametrize(
    ("cue", "text", "shown"),
    [
        (Cue.MARKDOWN, "## Why\n\n- **Pay** is _low_\n- See [this](http://a.b)", "Why. Pay is low. See this."),
        (Cue.MARKDOWN, "I made 3*4*5 of my_file_name.", "I made 3*4*5 of my_file_name."),
        (Cue.ASSISTANT, "Certainly! In summary, it paid. I hope this helps!", "It paid."),
        (
            Cue.ASSISTANT,
            "He asked a great question, and of course I went.",
            "He asked a great question, and of course I went.",
        ),
        (Cue.MARKS, "[laughs] No (long pause), never [inaudible 00:12]. *sighs* Yes.", "No, never. Yes."),
        (Cue.MARKS, "My aunt (the nurse) rang [redacted].", "My aunt (the nurse) rang [redacted]."),
        (
            Cue.NAMES,
            "Thanks, Zoë. Dr. Okafor told Pavel, and I may go.",
            "Thanks. Dr. [name] told [name], and I may go.",
        ),
        (Cue.TYPOGRAPHY, "“It’s 9–5” — or so…", '"It\'s 9-5", or so...'),
        (Cue.NAMES, "Hi, It's good. It is hard.", "Hi, It's good. It is hard."),
        (Cue.ASSISTANT, "I'd be happy to leave that job.", "I'd be happy to leave that job."),
        (Cue.MARKS, "At [COMPANY], [my boss] left [LAUGHTER].", "At [COMPANY], my boss left."),
        (
            Cue.MARKS,
            "Those whose [lives] it cost (no overlap with mine).",
            "Those whose lives it cost (no overlap with mine).",
        ),
        (Cue.MARKS, "[00:01:02] In the U.S., yes.", "In the U.S., yes."),
        (Cue.MARKDOWN, "25. **That is *my* age**", "25. That is my age"),
        (Cue.ASSISTANT, "Of course!", "Of course!"),
        (Cue.ASSISTANT, "Let me know if you need money, I said.", "Let me know if you need money, I said."),
        (Cue.NAMES, "I met Anna, Pavel, and Carl.", "I met Anna, [name], and Carl."),
        (Cue.NAMES, "My name is Łukasz O'Brien. Hi Ірина. Ірина's here.", "My name is [name]. Hi. [name]'s here."),
        (Cue.LENGTH, "I saw Dr. Ray on the first day.", "I saw Dr. Ray on."),
        (Cue.TYPOGRAPHY, "About 10 - 20 hours - or so.", "About 10 - 20 hours, or so."),
        (Cue.LENGTH, "One two three. Four five six seven.", "One two three."),
        (Cue.LENGTH, "One two three four five, six seven.", "One two three four five."),
    ],
)
def test_a_mask_takes_its_cue_and_leaves_the_rest(cue, text, shown):
    turns = [Turn("Pavel", Role.PARTICIPANT, text)]
    assert masked(turns, [cue], names_in(turns, ()), 5).turns[0].text == shown


def with_tell(project, role, pattern):
    records = samples.interviews(10)
    for record in records:
        record["metadata"] = {"site": record["origin"][0]}
        for turn in record["turns"]:
            if (record["origin"], turn["role"]) == ("generated", role):
                turn["text"] = pattern.format(turn["text"])
    samples.add(project, records)


@pytest.mark.parametrize("cue", [*TELLS, Cue.INTERVIEWER])
def test_a_planted_cue_is_found_and_masking_hides_it_without_changing_the_transcript(project, cue):
    with_tell(project, *(("participant", TELLS[cue]) if cue in TELLS else ("interviewer", "Could you elaborate? {}")))
    before = [summary.revision for summary in browsing.each_summary(project)]
    plain = blinding.of_study(project, samples.study(project, items=40, compare="site"))
    assert (plain.field, plain.cues[cue].auc.value) == ("site", 1)
    assert plain.auc.value > 0.95
    hidden = blinding.of_study(project, samples.study(project, name="Masked", items=40, compare="site", masks=(cue,)))
    assert cue not in hidden.telling
    assert [summary.revision for summary in browsing.each_summary(project)] == before


def test_long_answers_are_cut_in_every_group(project):
    wordy = [samples.interview(f"g{n}", "generated", words=(80, 120)) for n in range(8)]
    samples.add(project, [*wordy, *(samples.interview(f"h{n}") for n in range(8))])
    assert (
        blinding.of_study(project, samples.study(project, items=40, unit=Unit.EXCHANGE)).cues[Cue.LENGTH].auc.value == 1
    )
    study = samples.study(project, name="Cut", items=40, unit=Unit.EXCHANGE, masks=(Cue.LENGTH,))
    assert (
        16 <= max(item.view.answer_words(0) for item, _ in studies.items(project, study)) == study.plan.word_limit <= 31
    )


def test_a_habit_of_one_interview_is_not_mistaken_for_a_cue_to_its_group():
    random, interview = np.random.default_rng(0), np.repeat(np.arange(40), 10)
    found = [separation(random.normal(size=(40, 30))[interview], interview % 2, interview) for _ in range(200)]
    assert np.mean([auc.value for auc in found]) == pytest.approx(0.5, abs=0.03)
    assert np.mean([auc.low <= 0.5 <= auc.high for auc in found]) > 0.9


def test_the_interviewer_cannot_be_hidden_from_a_rubric_about_the_interviewer(corpus):
    with pytest.raises(InputError, match="cannot be hidden"):
        samples.study(corpus, "interviewer-technique", masks=(Cue.INTERVIEWER,))


def test_a_redaction_reaches_a_phrase_that_a_mask_respelled(project):
    with_tell(project, "participant", "At St Bride’s—Annex {}")
    study = samples.study(project, items=20, masks=(Cue.TYPOGRAPHY,))
    erasing.erase(project, erasure_plan.plan_redaction(project, deciding.find(project, "g0").key, ["Bride’s—Annex"]))
    held = {source.transcript: "Bride" in str(item.view) for item, source in studies.items(project, study)}
    assert (held["g0"], held["g1"]) == (False, True)


def test_a_masked_item_is_changed_only_if_its_own_turns_are(project):
    with_tell(project, "participant", TELLS[Cue.MARKS])
    study = samples.study(project, items=20, unit=Unit.EXCHANGE, masks=(Cue.MARKS,))
    source = next(source for _, source in studies.items(project, study) if source.transcript == "g0")
    samples.retype(project, "g0", (source.last_turn + 1) % 12, "Elsewhere.")
    assert not studies.changed_items(project, study)
    samples.retype(project, "g0", source.last_turn - 1, "Here.")
    assert studies.changed_items(project, study) == {source.item}


def test_redacting_a_full_name_does_not_unmask_a_part_of_it(project):
    record = samples.interview("z", exchanges=1, person="Zelda Quint")
    record["turns"][1]["text"] = "I am Zelda Quint. People call me Zelda at work."
    samples.add(project, [record])
    study = samples.study(project, items=1, masks=(Cue.NAMES,))
    erasing.erase(project, erasure_plan.plan_redaction(project, deciding.find(project, "z").key, ["Zelda Quint"]))
    assert "Zelda" not in str(next(studies.items(project, study))[0].view)
