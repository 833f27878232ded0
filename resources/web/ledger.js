// The records that a rater's actions make. Ratings are only appended: a change names those that it replaces.

/** @import { Answers, Entry, Item, Rating, Step } from "./types.js" */
/** @import { Work } from "./work.js" */
import { RETRACTED, areSame, settles, undisputed, unsuperseded } from "./answers.js";

const LETTERS = "abcdefghjkmnpqrstvwxyz";
const ALPHABET = `${LETTERS}0123456789`;
const CANNOT_BE_UNDONE = ["undo", "import", "settle"];

/** Returns an id as the project makes them: 99 random bits, with a letter first. */
export function newId() {
  const [first, ...rest] = crypto.getRandomValues(new Uint8Array(20));
  return LETTERS[first % LETTERS.length] + rest.map((byte) => ALPHABET[byte % ALPHABET.length]).join("");
}

function now() {
  return new Date().toISOString().replace(/\.\d+Z$/, "+00:00");
}

/**
 * Returns the step that records those of some answers that differ from the ones standing, or null if none does.
 * @param {Work} work
 * @param {Item} item
 * @param {string} action
 * @param {Answers} answers
 * @param {{ seconds?: number, undoes?: string }} about
 * @returns {Entry | null}
 */
export function recording(work, item, action, answers, { seconds, undoes } = {}) {
  const current = unsuperseded(work.history(item));
  const step = { id: newId(), item: item.id, action, undoes: undoes ?? null, seconds: seconds ?? null, created: now() };
  /** @type {Rating[]} */
  const ratings = [];
  for (const [slot, answer] of answers) {
    const earlier = current.filter((rating) => rating.slot === slot);
    const standing = earlier.length ? earlier.map((rating) => rating.answer) : [RETRACTED];
    const wouldLeaveAGap = action === "skip" && standing.some(settles);
    if (!wouldLeaveAGap && !standing.every((each) => areSame(each, answer))) {
      const supersedes = earlier.map((rating) => rating.id);
      ratings.push({ id: newId(), step: step.id, item: item.id, slot, answer, supersedes });
    }
  }
  return ratings.length || undoes ? { steps: [step], ratings } : null;
}

/**
 * Returns the record that the rater is shown a judge's answers to an item, or null if there is one already.
 * @param {Work} work
 * @param {Item} item
 * @returns {Entry | null}
 */
export function revealing(work, item) {
  if (work.reveals.some((reveal) => reveal.item === item.id && reveal.shown === "judge")) return null;
  const known = work.history(item).map((rating) => rating.id);
  const midway = work.tally.pending ? 1 : 0;
  return { reveals: [{ id: newId(), item: item.id, shown: "judge", known: known.sort(), created: now(), midway }] };
}

/**
 * Returns the latest step that has not been undone, and can be.
 * @param {Work} work
 */
export function lastUndoable(work) {
  return work.steps.findLast((step) => !CANNOT_BE_UNDONE.includes(step.action) && !work.undone.has(step.id));
}

/**
 * Returns the entry that restores what stood before a step. The answers of a submission become a draft again.
 * @param {Work} work
 * @param {Step} step
 * @returns {Entry}
 */
export function takingBack(work, step) {
  const item = work.item(step.item);
  const history = work.history(item);
  const current = undisputed(history);
  const taken = history.filter((each) => each.step === step.id && areSame(current.get(each.slot), each.answer));
  /** @type {Answers} */
  const before = new Map();
  for (const { slot, supersedes } of taken) {
    const earlier = supersedes.length === 1 ? history.find((each) => each.id === supersedes[0]) : undefined;
    before.set(slot, earlier?.answer ?? RETRACTED);
  }
  const entry = { ...recording(work, item, "undo", before, { undoes: step.id }) };
  if (step.action === "submit" && taken.length)
    entry.drafts = [{ item: item.id, kept: taken.map((each) => [each.slot, each.answer]) }];
  return entry;
}
