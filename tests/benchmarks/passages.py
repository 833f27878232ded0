"""Marking a passage in a long interview that has hundreds, and how far the figures on passages can be trusted."""

import sqlite3
from contextlib import closing
from random import Random
from statistics import median

from keypress import Painted, shown, window_on
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTextEdit

import coded
import samples
import simulated_coders
from earwitness.domain.judges.can_stand_in import Verdict
from earwitness.domain.passages.passage import Passage
from earwitness.ui.app import application
from earwitness.ui.widgets.theme import font
from earwitness.workflows.agreement import analysing
from earwitness.workflows.project import Project
from earwitness.workflows.rating.rating_session import RatingSession

PASSAGES, PRESSES, RUNS = 500, 60, 400
MOST_TIMES_THE_FLOOR = 8


def _marking(folder):
    """From a code's key to the paint, with the save between. The floor is one committed row and a bare repaint."""
    path = folder / "coded.earwitness"
    with Project.create(path) as project:
        study = coded.study(project, [samples.interview("long", exchanges=125, words=(80, 120))])
        session = RatingSession(project, study, "Ana")
        text = session.item.view.rated_text(0)
        for number in range(PASSAGES):
            start = 90 * (number % 4)
            session.change_passages(added=[Passage(2 + 2 * (number // 4), start, start + 120, "Rent")])
    application()
    with window_on(path, study.name) as window, closing(sqlite3.connect(folder / "f.db", isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (v)")
        screen, bare = window.workspace.page.rating, shown(QTextEdit(readOnly=True, font=font(16)), 1280)
        bare.setPlainText(text)
        ours, floor = Painted(screen.reader.viewport()), Painted(bare.viewport())
        times = []
        for _ in range(PRESSES):
            moved = ours.time(lambda: QTest.keyClick(screen, Qt.Key.Key_J))
            took = ours.time(lambda: QTest.keyClick(screen, Qt.Key.Key_3))
            least = floor.time(lambda: (db.execute("INSERT INTO t VALUES (3)"), bare.viewport().update()))
            times.append((moved, took, least))
        assert len(screen.session.passages) == PASSAGES + PRESSES
    moved, took, least = map(median, zip(*times, strict=True))
    print(f"In {len(text.split()):,} words with {PASSAGES} passages: selecting {moved:.1f} ms, marking {took:.1f} ms,")
    print(f"  floor {least:.1f} ms, ratio {took / least:.1f} (target {MOST_TIMES_THE_FLOOR})")
    return took / least <= MOST_TIMES_THE_FLOOR


def _analysed(seed, *design, **coders):
    return analysing.of_rows(simulated_coders.rows(Random(seed), *design, **coders)).criteria[0]


def _coverage():
    print(f"Coverage of 95% intervals, {RUNS} runs each: all codes, a common code, a rare code, its kappa")

    def figures(result):
        rare = result.codes.get("rare")
        return result.alpha, result.codes["common"].alpha, rare and rare.alpha, rare and rare.kappa

    truths = [each.value for each in figures(_analysed(0, 20_000))]
    met = True
    for interviews, items in ((10, 1), (30, 1), (15, 4), (120, 1)):
        runs = [figures(_analysed(seed, interviews, items)) for seed in range(1, RUNS + 1)]
        shares = []
        for truth, own in zip(truths, zip(*runs, strict=True), strict=True):
            with_ends = [each for each in own if each and each.low is not None]
            shares.append(sum(each.low <= truth <= each.high for each in with_ends) / len(with_ends))
        met &= min(shares[:2]) >= 0.9
        print(f"  {interviews:>3} interviews of {items}:", *(f"{share:6.1%}" for share in shares))
    return met


def _verdicts():
    print(f"How often a judge can stand in, {RUNS} runs each")
    met = True
    for name, slips in (("equal to people", 0.2), ("worse", 0.37)):
        gap = _analysed(0, 5000, judge_slips=slips).judges[0].estimates["difference"].value
        for items in (40, 100):
            runs = (_analysed(seed, items, judge_slips=slips).judges[0] for seed in range(1, RUNS + 1))
            share = sum(judge.verdict is Verdict.CAN_STAND_IN for judge in runs) / RUNS
            met &= slips == 0.2 or share <= 0.05
            print(f"  {name} (difference {gap:+.2f}), {items} items: {share:.1%}")
    return met


def run(folder):
    return all([_marking(folder), _coverage(), _verdicts()])
