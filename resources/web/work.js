// All of a rater's work in a packet: what the packet came with, and then the log.

/** @import { Answers, Draft, DraftChange, Entry, Item, Log, Packet, Rating, Reveal } from "./types.js" */
/** @import { State, Step, Typing } from "./types.js" */
import { REMARK, RETRACTED, questionsOf, settles, standing, stateOf, undisputed } from "./answers.js";
import { StorageError } from "./errors.js";
import { afterMoves } from "./moves.js";
import { passagesIn, valueOfPassages, withCurrentCode } from "./values.js";

/** @type {Draft} */
const NO_DRAFT = { kept: [], moves: [], seconds: 0 };

export class Work {
  /** @type {Step[]} */
  steps = [];
  /** @type {Rating[]} */
  ratings = [];
  /** @type {Reveal[]} */
  reveals = [];
  /** @type {Map<string, Draft>} By item, with the latest last. */
  drafts = new Map();
  /** @type {Map<string, Set<string>>} By item, the ids of all the changes that have gone into its draft. */
  lineages = new Map();
  /** @type {Map<string, Typing>} By item. */
  typing = new Map();
  /** @type {Set<string>} The steps that have been taken back. */
  undone = new Set();
  /** @type {number[]} The seconds that each submission took. */
  times = [];
  tally = { done: 0, skipped: 0, pending: 0 };
  /** Whether there is work that no returned file holds. */
  hasUnsent = false;
  /** How many entries of the log have been taken in. */
  length = 0;

  /** @type {Map<string, Rating[]>} */
  #histories = new Map();
  /** @type {Map<string, State>} */
  #states = new Map();
  /** @type {Map<string, Answers>} */
  #shown = new Map();
  /** @type {Promise<unknown>} */
  #lastTurn = Promise.resolve();

  /**
   * @param {Packet} packet
   * @param {Entry} earlier The work that was done before the packet was made.
   * @param {Log} log
   */
  constructor(packet, earlier, log) {
    this.packet = packet;
    this.log = log;
    this.positions = new Map(packet.items.map((item, at) => [item.id, at + 1]));
    this.tally.pending = packet.items.length;
    this.#takeIn({ ...earlier, isSent: true });
  }

  /** @param {string} id */
  item(id) {
    return this.packet.items[Number(this.positions.get(id)) - 1];
  }

  /**
   * Returns every rating of an item, including those that were superseded.
   * @param {Item} item
   */
  history(item) {
    return this.#histories.get(item.id) ?? [];
  }

  /** @param {Item} item */
  state(item) {
    return this.#states.get(item.id) ?? "pending";
  }

  /** @param {Item} item */
  draft(item) {
    return this.state(item) === "done" ? NO_DRAFT : (this.drafts.get(item.id) ?? NO_DRAFT);
  }

  /**
   * Says whether a question of an item has two answers, from two computers.
   * @param {Item} item
   */
  isDisputed(item) {
    return [...standing(this.history(item)).values()].some((answers) => answers.length > 1);
  }

  /** @param {Item} item */
  remark(item) {
    const { value, note } = undisputed(this.history(item)).get(REMARK) ?? RETRACTED;
    return { isFlagged: value === "1", note };
  }

  /**
   * Returns the answers that the rater sees: those submitted, with the draft over them.
   * @param {Item} item
   */
  answers(item) {
    let answers = this.#shown.get(item.id);
    if (!answers) {
      const { kept, moves } = this.draft(item);
      const all = afterMoves(new Map([...undisputed(this.history(item)), ...kept]), moves);
      answers = new Map([...all].filter(([slot, answer]) => slot !== REMARK && settles(answer)));
      for (const { criterion, slots } of questionsOf(this.packet, item)) {
        const answer = answers.get(slots[0]);
        const passages = passagesIn(answer).map((passage) => withCurrentCode(criterion, passage));
        if (answer && passages.length) answers.set(slots[0], { ...answer, value: valueOfPassages(passages) });
      }
      this.#shown.set(item.id, answers);
    }
    return answers;
  }

  /** Takes in whatever another tab has stored, and says whether there was any. */
  catchUp() {
    return this.#inTurn(() => this.#read());
  }

  /**
   * Stores the entry that `make` gives, if any, and says whether it did. Nothing changes here until the disk has it.
   * If another tab has written meanwhile, `make` is called again on the work as it then stands.
   * @param {() => Entry | null} make
   */
  write(make) {
    return this.#inTurn(async () => {
      for (;;) {
        const entry = make();
        if (entry && (await this.log.add(this.length, entry))) {
          this.#takeIn(entry);
          this.length += 1;
          return true;
        }
        if (!(await this.#read())) {
          if (entry) throw new StorageError("What the browser has stored is not in order.");
          return false;
        }
      }
    });
  }

  /**
   * @template T
   * @param {() => Promise<T>} task
   */
  #inTurn(task) {
    const result = this.#lastTurn.then(task);
    this.#lastTurn = result.catch(() => {}); // Its caller gets the error.
    return result;
  }

  async #read() {
    const entries = await this.log.read(this.length);
    for (const entry of entries) this.#takeIn(entry);
    this.length += entries.length;
    return entries.length > 0;
  }

  /** @param {Entry} entry */
  #takeIn({ steps = [], ratings = [], reveals = [], drafts = [], typing, isSent }) {
    this.#shown.clear();
    for (const step of steps) {
      this.steps.push(step);
      if (step.undoes) this.undone.add(step.undoes);
      if (step.seconds) this.times.push(step.seconds);
    }
    for (const rating of ratings) {
      this.ratings.push(rating);
      this.#histories.set(rating.item, [...(this.#histories.get(rating.item) ?? []), rating]);
    }
    for (const reveal of reveals) this.reveals.push(reveal);
    for (const id of new Set(ratings.map((rating) => rating.item))) this.#settle(this.item(id));
    for (const change of drafts) this.#changeDraft(change);
    if (typing && (typing.note !== undefined || typing.move)) this.typing.set(typing.item, typing);
    else if (typing) this.typing.delete(typing.item);
    if (isSent) this.hasUnsent = false;
    else if (steps.length || drafts.length || reveals.length) this.hasUnsent = true;
  }

  /** @param {Item} item */
  #settle(item) {
    const state = stateOf(questionsOf(this.packet, item), this.history(item));
    this.tally[this.state(item)] -= 1;
    this.tally[state] += 1;
    this.#states.set(item.id, state);
  }

  /** @param {DraftChange} change */
  #changeDraft({ item, ids = [], kept, move, takesBack, seconds }) {
    const lineage = this.lineages.get(item) ?? new Set();
    for (const id of ids) lineage.add(id);
    this.lineages.set(item, lineage);
    const before = kept ? { ...NO_DRAFT, kept } : (this.drafts.get(item) ?? NO_DRAFT);
    const moves = takesBack ? before.moves.slice(0, -1) : [...before.moves];
    if (move) moves.push(move);
    this.drafts.delete(item);
    if (before.kept.length || moves.length) {
      this.drafts.set(item, { kept: before.kept, moves, seconds: seconds ?? before.seconds });
    }
  }
}
