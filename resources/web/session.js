// One person working through the packet: queue, cursor and undo. It moves as `workflows/rating/rating_session.py` does.
// A method that changes an answer resolves once the change is on the disk; if that fails, the session is as it was.

/** @import { Answers, Entry, Item, Judge, Move, Question, Step } from "./types.js" */
/** @import { Work } from "./work.js" */
import { REMARK, SKIPPED, RETRACTED, agree, allAs, areSame, isAnswered, isOpen } from "./answers.js";
import { questionsOf, remark, slotOf, undisputed } from "./answers.js";
import { StorageError } from "./errors.js";
import { lastUndoable, newId, recording, revealing, takingBack } from "./ledger.js";
import { afterMoves, moveTo, slotsOf } from "./moves.js";
import { figure } from "./words.js";

const PACE_FROM = 25; // the latest submissions
const LONGEST_PAUSE = 300; // seconds between keys; beyond that the rater was away
/** @type {Record<string, string>} */
const UNDONE = {
  submit: "your submission of",
  change: "your change to",
  skip: "skipping",
  flag: "the flag on",
  note: "the note on",
};

export class Session {
  /** @type {Item | null} None on the closing screen. */
  item = null;
  position = 0;
  cursor = 0;
  /** @type {Question[]} */
  questions = [];
  /** @type {Judge | null} A judge's answers, or the expected ones, once the study's policy allows. */
  judge = null;
  judgeIsDue = false;
  isBlind = true;
  /** How many times something has reached the disk. */
  saves = 0;
  /** Whether the last change replaced an answer that another tab had just submitted. */
  hasOverruled = false;

  #isComparing = false;
  #lingers = false; // on an item that was just submitted
  #remarkIsLatest = false;
  #since = 0;

  /** @param {Work} work */
  constructor(work) {
    this.work = work;
    this.packet = work.packet;
    this.total = work.packet.items.length;
  }

  /** Records what was still being typed when the page last closed, and opens the item that was last worked on. */
  async begin() {
    try {
      for (const id of [...this.work.typing.keys()]) await this.#recoverTyping(this.work.item(id));
    } catch (error) {
      if (!(error instanceof StorageError)) throw error; // It stays as it is while nothing can be stored.
    }
    const drafted = [...this.work.drafts.keys()].findLast((id) => this.work.state(this.work.item(id)) === "pending");
    await this.#open(this.work.positions.get(drafted ?? "") ?? this.#nextPending(0));
  }

  // What is on the screen

  get question() {
    return this.questions[this.cursor];
  }

  /** @returns {Answers} */
  get answers() {
    return this.item ? this.work.answers(this.item) : new Map();
  }

  /** The answer to the current question. */
  get answer() {
    return this.answers.get(this.question.slots[0]);
  }

  get state() {
    return this.item ? this.work.state(this.item) : "pending";
  }

  get remark() {
    return this.item ? this.work.remark(this.item) : { isFlagged: false, note: "" };
  }

  get isComplete() {
    return !this.questions.some((question) => isOpen(question, this.answers));
  }

  /** The time that the rest will take at the recent pace, once there are three submissions to go by. */
  get secondsLeft() {
    const times = this.work.times.slice(-PACE_FROM).sort((a, b) => a - b);
    if (times.length < 3) return null;
    const middle = (times.length - 1) / 2;
    return ((times[Math.floor(middle)] + times[Math.ceil(middle)]) / 2) * this.work.tally.pending;
  }

  /** Whether the rater has finished, and there are a judge's answers to look at. */
  get mayCompare() {
    const { done, pending } = this.work.tally;
    const isDue = this.packet.policy !== "never" && !this.withholdsJudge && done > 0 && pending === 0;
    return isDue && this.packet.items.some((item) => item.judge && !item.isPractice);
  }

  /** Where nothing is stored, a reload would wipe out the record of having seen a judge, and so would seem blind. */
  get withholdsJudge() {
    return !this.work.log.isLasting && ["after-each", "after-last"].includes(this.packet.policy);
  }

  /** @param {Question} question */
  markedTurns(question) {
    return question.turns.filter((_, at) => this.answers.get(question.slots[at])?.value === "1");
  }

  // Moving

  /**
   * Opens the item at a position. One past the end is the first item left to rate, or the closing screen.
   * @param {number} position
   */
  async goTo(position) {
    if (position >= 1) await this.#open(position <= this.total ? position : this.#nextPending(0));
  }

  /** Opens the first item left to rate. */
  resume() {
    return this.#open(this.#nextPending(0));
  }

  /** Starts showing the judge's answers. The rater has to ask, so that going back to mend a slip is still blind. */
  compare() {
    this.#isComparing = this.mayCompare;
    return this.goTo(1);
  }

  /** @param {number} index */
  moveCursor(index) {
    this.cursor = Math.max(0, Math.min(index, this.questions.length - 1));
  }

  /** Takes in whatever another tab has stored. */
  async refresh() {
    if (!(await this.work.catchUp())) return;
    const { item, cursor } = this;
    const lingers = this.#lingers;
    await this.#open(item ? this.position : this.#nextPending(0));
    this.#lingers = lingers;
    if (item) this.moveCursor(cursor);
  }

  // Changing

  /**
   * Gives the answers that `give` returns. It is called when they are stored, so it builds on another tab's too.
   * @param {() => Answers} give
   */
  async change(give) {
    const item = this.#current();
    const wasDone = this.state === "done";
    const isStored = await this.#write(() => this.#changing(item, give()));
    this.hasOverruled = isStored && !wasDone && this.work.state(item) === "done";
    if (isStored) this.#remarkIsLatest = false;
  }

  /** Saves a complete item and opens the next, or stays to show the judge. Otherwise moves to an open question. */
  async submit() {
    if (this.state === "done") {
      await (this.#lingers ? this.#open(this.#nextPending(this.position)) : this.goTo(this.position + 1));
      return true;
    }
    const ahead = this.questions.findIndex((each, at) => at > this.cursor && !isAnswered(each, this.answers));
    if (ahead >= 0 && !isOpen(this.question, this.answers)) {
      this.cursor = ahead;
      return false;
    }
    const item = this.#current();
    await this.#write(() => this.#submitting(item));
    if (!this.isComplete) {
      this.cursor = this.#firstOpen(this.cursor);
      return false;
    }
    if (this.packet.policy === "after-each" || item.isPractice) {
      await this.#open(this.position);
      this.#lingers = true;
    }
    if (!(this.#lingers && this.judge)) await this.#open(this.#nextPending(this.position));
    return true;
  }

  /** Leaves the item for later, keeping any draft. A submitted item keeps its answers. */
  async skip() {
    const item = this.#current();
    await this.#write(() => {
      const saved = undisputed(this.work.history(item));
      const unsaved = this.#slots().filter((slot) => !saved.has(slot));
      return this.state === "pending" ? recording(this.work, item, "skip", allAs(unsaved, SKIPPED)) : null;
    });
    await this.#open(this.#nextPending(this.position));
  }

  toggleFlag() {
    const isWanted = !this.remark.isFlagged;
    return this.#changeRemark("flag", () => remark(isWanted, this.remark.note));
  }

  /**
   * @param {string} text
   * @param {string} shown The note that the rater was changing.
   */
  setNote(text, shown) {
    return this.#changeRemark("note", () => {
      const { isFlagged, note } = this.remark;
      const isAnothersToo = note !== shown && !text.includes(note); // Another tab has written one meanwhile.
      return remark(isFlagged, isAnothersToo ? [note, text].filter(Boolean).join(" / ") : text);
    });
  }

  /**
   * Puts a note, or an answer in words, on the disk while it is being typed. With neither, takes them away.
   * It is in no returned file, so half a name never reaches the project. After a crash, `begin` records it.
   * @param {string} [note]
   * @param {Answers} [answers]
   */
  async stash(note, answers) {
    const item = this.item;
    if (!item || (note === undefined && !answers && !this.work.typing.has(item.id))) return;
    const move = answers && moveTo(this.answers, answers);
    await this.work.write(() => ({ typing: { item: item.id, note, move } }));
  }

  /**
   * Takes back the last thing done, in this sitting or an earlier one, and says what that was.
   * @returns {Promise<string | null>}
   */
  async undo() {
    await this.work.catchUp();
    const move = this.item && !this.#remarkIsLatest ? this.work.draft(this.item).moves.at(-1) : undefined;
    if (move) {
      await this.#write(() => ({ drafts: [{ item: this.#current().id, takesBack: true, seconds: this.#seconds() }] }));
      this.moveCursor(this.#questionOf(move));
      return `${"slot" in move ? "your last change to" : "your answer on"} ${this.question.criterion.label}`;
    }
    /** @type {{ step?: Step, entry?: Entry }} */
    const taken = {};
    await this.#write(() => {
      taken.step = lastUndoable(this.work);
      taken.entry = taken.step && takingBack(this.work, taken.step);
      return taken.entry ?? null;
    });
    if (!taken.step) return null;
    if (!taken.entry?.ratings?.length) return this.undo(); // Something else has since replaced all of it.
    await this.#open(this.work.positions.get(taken.step.item));
    return `${UNDONE[taken.step.action]} item ${figure(this.position)}`;
  }

  // Inside

  #current() {
    if (!this.item) throw new Error("No item is open.");
    return this.item;
  }

  #slots() {
    return this.questions.flatMap((question) => question.slots);
  }

  #seconds() {
    const thisVisit = (performance.now() - this.#since) / 1000;
    return this.work.draft(this.#current()).seconds + Math.min(thisVisit, LONGEST_PAUSE);
  }

  /** @param {() => Entry | null} make */
  async #write(make) {
    let isTimed = false;
    const isStored = await this.work.write(() => {
      const entry = make();
      isTimed = Boolean(entry?.drafts);
      for (const change of entry?.drafts ?? []) change.ids = [newId()];
      return entry;
    });
    if (isStored) this.saves += 1;
    if (isStored && isTimed) this.#since = performance.now();
    return isStored;
  }

  /**
   * @param {Item} item
   * @param {Answers} answers
   * @returns {Entry | null}
   */
  #changing(item, answers) {
    if (this.work.state(item) === "done") return recording(this.work, item, "change", answers);
    const before = this.work.answers(item);
    if ([...answers].every(([slot, answer]) => areSame(before.get(slot), answer))) return null;
    return { drafts: [{ item: item.id, move: moveTo(before, answers), seconds: this.#seconds() }] };
  }

  /**
   * @param {Item} item
   * @returns {Entry | null}
   */
  #submitting(item) {
    if (this.state === "done" || !this.isComplete) return null;
    const answers = new Map(this.#slots().map((slot) => [slot, this.answers.get(slot) ?? RETRACTED]));
    const entry = recording(this.work, item, "submit", answers, { seconds: this.#seconds() });
    return { ...entry, drafts: [{ item: item.id, kept: [] }] };
  }

  /**
   * @param {string} action
   * @param {() => ReturnType<typeof remark>} give
   */
  async #changeRemark(action, give) {
    const item = this.#current();
    if (await this.#write(() => recording(this.work, item, action, allAs([REMARK], give())))) {
      this.#remarkIsLatest = true;
    }
  }

  /** @param {Item} item */
  async #recoverTyping(item) {
    const { note, move } = this.work.typing.get(item.id) ?? {};
    await this.#open(this.work.positions.get(item.id));
    if (note !== undefined) await this.setNote(note, this.remark.note);
    if (move) {
      await this.change(() => {
        const typed = [...afterMoves(this.answers, [move])];
        return new Map(typed.filter(([slot]) => slotsOf(move).includes(slot)));
      });
    }
    await this.stash();
  }

  /** @param {number} after */
  #nextPending(after) {
    for (let ahead = 0; ahead < this.total; ahead += 1) {
      const index = (after + ahead) % this.total;
      if (this.work.state(this.packet.items[index]) === "pending") return index + 1;
    }
    return undefined;
  }

  /** @param {number | undefined} position None for the closing screen. */
  async #open(position) {
    const item = position ? this.packet.items[position - 1] : null;
    const seen = this.work.reveals.filter((reveal) => reveal.item === item?.id).map((reveal) => reveal.shown);
    const judgeIsDue = item !== null && this.#judgeIsDue(item, seen.includes("judge"));
    this.judge = item && judgeIsDue ? await this.#revealed(item) : null;
    this.judgeIsDue = judgeIsDue && Boolean(this.judge ?? !item?.judge); // not if it could not be shown
    this.isBlind = !seen.length && !this.judge;
    this.item = item;
    this.position = position ?? this.total + 1;
    this.questions = item ? questionsOf(this.packet, item) : [];
    this.cursor = this.#unfinished() ?? this.#firstOpen(this.#firstDifference());
    this.#since = performance.now();
    this.#remarkIsLatest = false;
    this.#lingers = false;
  }

  /**
   * @param {Item} item
   * @param {boolean} wasSeen
   */
  #judgeIsDue(item, wasSeen) {
    const { policy } = this.packet;
    const isDone = this.work.state(item) === "done";
    if (item.isPractice) return isDone;
    if (policy === "never" || policy === "from-start") return policy === "from-start";
    if (this.withholdsJudge) return false;
    return wasSeen || (isDone && (policy === "after-each" || this.#isComparing));
  }

  /**
   * Returns a judge's answers to an item, but only once the disk has it that the rater saw them.
   * @param {Item} item
   * @returns {Promise<Judge | null>}
   */
  async #revealed(item) {
    if (!item.judge) return null;
    try {
      if (!item.isPractice) await this.work.write(() => revealing(this.work, item));
    } catch (error) {
      if (error instanceof StorageError) return null; // The rater's next answer will meet the same error.
      throw error;
    }
    return { ...item.judge, answers: new Map(item.judge.answers.map((answer) => [slotOf(answer), answer])) };
  }

  /** Returns the question that was last worked on, if it takes many marks: one mark does not mean that it is done. */
  #unfinished() {
    const move = this.item && this.work.draft(this.item).moves.at(-1);
    if (!move) return undefined;
    const index = this.#questionOf(move);
    const { marksTurns, marksPassages, allowsSeveral } = this.questions[index].criterion;
    return marksTurns || marksPassages || allowsSeveral ? index : undefined;
  }

  /** @param {Move} move */
  #questionOf(move) {
    const [slot] = slotsOf(move);
    return Math.max(
      0,
      this.questions.findIndex((question) => question.slots.includes(slot)),
    );
  }

  /** Returns the first question that the judge in view answered differently, or else 0. */
  #firstDifference() {
    const theirs = this.judge?.answers;
    if (!theirs || this.state !== "done") return 0;
    /** @param {string} slot */
    const differs = (slot) =>
      theirs.has(slot) && this.answers.has(slot) && !agree(theirs.get(slot), this.answers.get(slot));
    const first = this.questions.findIndex((question) => question.slots.some(differs));
    return Math.max(0, first);
  }

  /**
   * Returns the first question that needs an answer, going round from `start`, or else `start`.
   * @param {number} start
   */
  #firstOpen(start) {
    for (let ahead = 0; ahead < this.questions.length; ahead += 1) {
      const index = (start + ahead) % this.questions.length;
      if (isOpen(this.questions[index], this.answers)) return index;
    }
    return start;
  }
}
