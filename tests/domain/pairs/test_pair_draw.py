import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations
from random import Random

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.stats import binomtest

from earwitness.domain.errors import InputError
from earwitness.domain.pairs.draw import draw, held_back
from earwitness.domain.pairs.drawn_pair import Match
from earwitness.domain.pairs.linking import meetings
from earwitness.domain.pairs.pairing import Material
from earwitness.domain.pairs.questions import is_same, questions
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.studies.study import Plan, Unit
from earwitness.domain.transcripts.transcript import Outline, Role, Turn


def material(counts, random, wordiness=None, topics=None):
    interviews = []
    for system, count in counts.items():
        for number in range(count):
            exchanges = random.randint(1, 14)
            words = []
            for _ in range(exchanges):
                words += [8, random.randint(10, 60) * (wordiness or {}).get(system, 1)]
            interviews.append(Interview(f"{system}-{number}", Outline("ip" * exchanges, tuple(words)), system))
    return Material(
        interviews, topics or (lambda _: ""), lambda each: [frozenset()] * len(each.exchanges), lambda _: ()
    )


def plan(items=None, **settings):
    return Plan(("Ana",), items, unit=Unit.PAIR, **settings)


def are_linked(systems, met):
    edges = {frozenset(each) for each in met}
    return connected_components(np.array([[frozenset((a, b)) in edges for b in systems] for a in systems]))[0] == 1


@pytest.mark.parametrize("seed", range(60))
def test_any_draw_is_balanced_and_linked_and_gives_an_interview_one_partner(seed):
    random = Random(seed)
    counts = {f"s{number}": random.randint(2, 9) for number in range(random.randint(2, 7))}
    source = material(counts, random)
    asked = plan(random.choice([None, random.randint(len(counts), 90)]), seed=seed, exchanges=random.randint(1, 3))
    try:
        pairs, _ = draw(source, asked)
    except InputError as error:  # The number that it offers can be had.
        asked = plan(int(re.search(r"Ask for (\d+) or fewer", str(error))[1]), seed=seed, exchanges=asked.exchanges)
        pairs, _ = draw(source, asked)
    assert len(pairs) == (asked.items or len(pairs))
    assert pairs == draw(source, asked)[0]

    placed = Counter(pair.systems for pair in pairs)
    met = Counter(frozenset(pair.systems) for pair in pairs)
    assert all(len(systems) == 2 for systems in met)
    assert max(met.values()) - min(met.values()) <= 1
    assert all(abs(placed[first, second] - placed[second, first]) <= 1 for first, second in placed)
    assert are_linked(list(counts), met)

    partners = defaultdict(set)
    turns = Counter()
    for pair in pairs:
        for own, other in ((pair.left, pair.right), (pair.right, pair.left)):
            partners[own.interview].add(other.interview)
            turns.update((own.interview, at) for at in range(own.start, own.stop))
        shorter, longer = sorted(sum(side.interview.outline.words[side.start : side.stop]) for side in pair[:2])
        assert (Match.LENGTH in pair.matched) == (longer / shorter <= 1.1)
    assert {len(own) for own in partners.values()} == set(turns.values()) == {1}


def can_be_linked(counts, rivals_of):
    """Tries every set of meetings that is large enough."""
    possible = [(a, b) for a, b in combinations(counts, 2) if not rivals_of or (a in rivals_of) != (b in rivals_of)]
    for chosen in combinations(possible, len(counts) - 1):
        fits = all(sum(system in each for each in chosen) <= count for system, count in counts.items())
        if fits and are_linked(list(counts), chosen):
            return True
    return False


@pytest.mark.parametrize("seed", range(80))
def test_systems_are_refused_only_if_nothing_could_link_them(seed):
    random = Random(seed)
    counts = {f"s{number}": random.choice([1, 1, 2, 3]) for number in range(random.randint(3, 5))}
    rivals_of = random.sample(list(counts), random.randint(0, 2))
    if not can_be_linked(counts, rivals_of):
        with pytest.raises(InputError, match="cannot all be linked"):
            meetings(counts, 50, random, rivals_of)
        return
    chosen = meetings(counts, 50, random, rivals_of)
    assert are_linked(list(counts), chosen)
    assert all(sum(system in each for each in chosen) <= count for system, count in counts.items())
    assert not rivals_of or all(len(set(each) & set(rivals_of)) == 1 for each in chosen)


def test_too_few_pairs_to_link_the_systems_are_refused_and_too_few_for_all_to_meet_are_told():
    source = material(dict.fromkeys("abcde", 6), Random(0))
    with pytest.raises(InputError, match=r"3 pairs cannot link 5 systems\. Ask for 4 or more"):
        draw(source, plan(3))
    assert "too few pairs for all 10 pairs of systems to meet. 6 do" in draw(source, plan(6))[1][0]
    assert len({frozenset(pair.systems) for pair in draw(source, plan(10))[0]}) == 10


def test_the_side_of_the_first_pair_is_a_fair_coin_even_in_a_study_of_odd_size():
    source = material({"a": 4, "b": 4}, Random(0))
    firsts = [draw(source, plan(3, seed=seed))[0][0].systems[0] for seed in range(400)]
    assert binomtest(firsts.count("a"), 400).pvalue > 0.01


def test_a_partner_on_the_same_topic_is_taken_wherever_there_is_one():
    source = material({"a": 6, "b": 9}, Random(1), topics=lambda each: f"topic {int(each.revision[-1]) % 3}")
    pairs, _ = draw(source, plan(6))
    assert all(
        int(pair.left.interview.revision[-1]) % 3 == int(pair.right.interview.revision[-1]) % 3 for pair in pairs
    )
    assert all(Match.TOPIC in pair.matched for pair in pairs)


def test_a_system_that_cannot_be_matched_on_length_is_named():
    _, warnings = draw(material({"terse": 8, "wordy": 8}, Random(0), {"wordy": 20}), plan(8, exchanges=1))
    assert "In 8 of 8 pairs the sides differ in length" in warnings[0]
    assert "In 8 of them “wordy” is the longer" in warnings[0]


def test_a_test_split_takes_whole_pairings_from_every_meeting():
    asked = plan(36, test_percent=50, exchanges=1)
    pairs, _ = draw(material(dict.fromkeys("abc", 8), Random(2)), asked)
    test = held_back(pairs, asked)
    assert all((pair.left.interview in test) == (pair.right.interview in test) for pair in pairs)
    assert Counter(interview.group for interview in test) == dict.fromkeys("abc", 4)


def asked_in(*texts):
    turns = []
    for text in texts:
        turns += [Turn("", Role.INTERVIEWER, text), Turn("", Role.PARTICIPANT, "So it was.")]
    return questions(Interview("", Outline("ip" * len(texts), (1, 1) * len(texts))), turns)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (
            "How did you find the first flat in Leeds?",
            "Thanks, that helps. How did you find the first flat in Leeds?",
            True,
        ),
        ("How did you find the first flat in Leeds?", "How did you lose the first job in York?", False),
        ("Can you tell me a bit more about that?", "Can you tell me a bit more about that?", False),
    ],
)
def test_a_question_is_the_same_whatever_comes_before_it_and_a_probe_is_no_question(one, other, expected):
    assert is_same(*asked_in(one), *asked_in(other)) == expected


def test_a_study_of_no_set_size_is_not_padded_with_pairs_of_unlike_length():
    source = material({"terse": 12, "wordy": 12}, Random(0), {"wordy": 2})
    pairs, warnings = draw(source, plan(exchanges=1))
    assert max(pair.ratio for pair in pairs) <= 1.1
    assert warnings == [
        f"The material allows {len(pairs)} pairs whose sides are of like length, fewer than the usual 100."
    ]
    more, warnings = draw(source, plan(len(pairs) + 1, exchanges=1))
    assert sum(pair.ratio > 1.1 for pair in more) == 1


def test_an_answer_of_a_few_words_makes_no_side_while_there_are_fuller_ones():
    outline = Outline("ipipip", (8, 3, 8, 40, 8, 40))
    source = replace(material({}, Random(0)), interviews=[Interview(name, outline, name) for name in "ab"])
    assert sorted(pair.left.start for pair in draw(source, plan(exchanges=1))[0]) == [2, 4]
