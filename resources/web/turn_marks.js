// The turns that the current criterion is about: how each is shown, and pointing at and choosing one.

/** @import { Desk } from "./input_base.js" */
/** @import { Mark } from "./turn_view.js" */
import { toggleTurn } from "./answering.js";
import { InputError } from "./errors.js";
import { describe } from "./values.js";
import { shortened } from "./words.js";

export class AskedTurns {
  /** The turn that M would mark, or 0. */
  pointedAt = 0;
  #desk;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
  }

  /** Each of them, with its slot and the index of its question. */
  get #all() {
    const { questions, question: current } = this.#desk.session;
    const found = [];
    for (const [index, { criterion, facet, turns, slots }] of questions.entries()) {
      if (criterion === current.criterion && facet === current.facet) {
        for (const [at, turn] of turns.entries()) found.push({ turn, index, slot: slots[at] });
      }
    }
    return found;
  }

  /**
   * Returns a turn's number among them, or 0 if it is not asked about.
   * @param {number} turn
   */
  numberOf(turn) {
    return this.#all.findIndex((asked) => asked.turn === turn) + 1;
  }

  /**
   * Marks a turn, or goes to its question.
   * @param {number} turn
   */
  async choose(turn) {
    const { session } = this.#desk;
    if (session.question.criterion.marksTurns) await toggleTurn(session, turn);
    else session.moveCursor(this.#all[this.numberOf(turn) - 1].index);
  }

  /** Marks the turn that is pointed at. */
  async markPointedAt() {
    if (!this.#desk.session.question.criterion.marksTurns) return;
    if (!this.pointedAt) throw new InputError("Point at a turn first, with J.");
    await this.choose(this.pointedAt);
  }

  /**
   * Moves to the next or the previous.
   * @param {number} step
   */
  async point(step) {
    const { session, reader } = this.#desk;
    const all = this.#all;
    if (!all.length) return;
    const { criterion, turns } = session.question;
    const current = criterion.marksTurns ? this.pointedAt : turns[0];
    const top = reader.firstInView().turn;
    const wanted = current ? this.numberOf(current) - 1 + step : all.filter((each) => each.turn < top).length;
    const { turn } = all[Math.max(0, Math.min(wanted, all.length - 1))];
    if (criterion.marksTurns) {
      this.pointedAt = turn;
      reader.scrollTo(turn);
      this.#desk.announce(`Turn ${this.numberOf(turn)}: ${reader.turns[turn - 1].turn.text}`);
    } else {
      await this.choose(turn);
    }
  }

  display() {
    const { answers, judge, cursor, question } = this.#desk.session;
    const { criterion } = question;
    /** @type {Map<number, Mark>} */
    const marks = new Map();
    for (const [at, { turn, index, slot }] of this.#all.entries()) {
      const own = answers.get(slot);
      const theirs = judge?.answers.get(slot);
      const isMarked = own?.value === "1";
      let caption = own ? shortened(describe(criterion, own)) : "";
      if (criterion.marksTurns) caption = isMarked ? `✓ Turn ${at + 1} marked` : "";
      marks.set(turn, {
        number: at + 1,
        hasKey: criterion.marksTurns && at < 9,
        caption,
        isChosen: criterion.marksTurns ? isMarked : index === cursor,
        isPointedAt: turn === this.pointedAt,
        judge: judge && theirs ? `${judge.title}: ${shortened(describe(criterion, theirs))}` : "",
      });
    }
    this.#desk.reader.showMarks(marks);
  }
}
