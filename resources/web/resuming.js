// Bringing the work in a returned file together with the work that is here.

/** @import { Answers, DraftChange, Entry, Item, Rating, Returned, SentDraft } from "./types.js" */
/** @import { Work } from "./work.js" */
import { RETRACTED, answered, areSame, questionsOf, settles, stateOf, undisputed } from "./answers.js";
import { afterMoves } from "./moves.js";
import { recordsIn } from "./return_file.js";
import { passagesIn, spelt, valueOfPassages } from "./values.js";

/**
 * Returns the entry that adds whatever a returned file has and the work lacks, or null if that is nothing.
 * @param {Work} work
 * @param {Returned} returned
 * @returns {Entry | null}
 */
export function resuming(work, returned) {
  const { steps, ratings, reveals } = newRecords(work, returned);
  /** @type {DraftChange[]} */
  const drafts = [];
  for (const item of work.drafts.keys()) {
    if (isDoneWith(work, work.item(item), ratings)) drafts.push({ item, kept: [] });
  }
  for (const theirs of returned.drafts ?? []) {
    const change = isDoneWith(work, work.item(theirs.item), ratings) ? null : joined(work, theirs);
    if (change) drafts.push(change);
  }
  const isEmpty = !(steps.length + ratings.length + reveals.length + drafts.length);
  return isEmpty ? null : { steps, ratings, reveals, drafts, isSent: !work.hasUnsent };
}

/**
 * Returns the positions of the items that a returned file has submitted, without something that a draft here has.
 * @param {Work} work
 * @param {Returned} returned
 */
export function overtaken(work, returned) {
  const { ratings } = newRecords(work, returned);
  const positions = [];
  for (const id of work.drafts.keys()) {
    const item = work.item(id);
    if (!isDoneWith(work, item, ratings)) continue;
    const submitted = undisputed(historyWith(work, item, ratings));
    for (const [slot, own] of drafted(work, item)) {
      const theirs = new Set(passagesIn(submitted.get(slot)).map(spelt));
      const passages = passagesIn(own).map(spelt);
      const isHeld = passages.length ? passages.every((each) => theirs.has(each)) : areSame(own, submitted.get(slot));
      if (settles(own) && !isHeld) {
        positions.push(Number(work.positions.get(id)));
        break;
      }
    }
  }
  return positions.sort((a, b) => a - b);
}

/**
 * @param {Work} work
 * @param {Returned} returned
 */
function newRecords(work, returned) {
  const known = new Set([...work.steps, ...work.ratings, ...work.reveals].map((record) => record.id));
  const { steps, ratings, reveals } = recordsIn(returned);
  return {
    steps: steps.filter((step) => !known.has(step.id)),
    ratings: ratings.filter((rating) => !known.has(rating.id)),
    reveals: reveals.filter((reveal) => !known.has(reveal.id)),
  };
}

/**
 * @param {Work} work
 * @param {Item} item
 * @param {Rating[]} added Of any items.
 */
function historyWith(work, item, added) {
  return [...work.history(item), ...added.filter((rating) => rating.item === item.id)];
}

/**
 * @param {Work} work
 * @param {Item} item
 * @param {Rating[]} added
 */
function isDoneWith(work, item, added) {
  return stateOf(questionsOf(work.packet, item), historyWith(work, item, added)) === "done";
}

/**
 * @param {Work} work
 * @param {Item} item
 */
function drafted(work, item) {
  const { kept, moves } = work.draft(item);
  return afterMoves(new Map(kept), moves);
}

/**
 * Returns the change that brings in another computer's draft, which Undo takes back. If it went on from the draft here,
 * it stands. If both have gone on, their passages add up, and other answers here stay.
 * @param {Work} work
 * @param {SentDraft} theirs
 * @returns {DraftChange | null}
 */
function joined(work, { item, answers, seconds, lineage }) {
  const own = work.lineages.get(item) ?? new Set();
  const ids = lineage.filter((id) => !own.has(id));
  if (!ids.length) return null;
  const wentOnFromHere = lineage.length - ids.length === own.size;
  const here = drafted(work, work.item(item));
  /** @type {Answers} */
  const wanted = new Map(answers);
  for (const [slot, mine] of here) {
    const other = wanted.get(slot);
    const passages = [...passagesIn(mine), ...passagesIn(other)];
    if (wentOnFromHere) wanted.set(slot, other ?? RETRACTED);
    else if (passages.length) wanted.set(slot, answered(valueOfPassages(passages)));
    else if (settles(mine)) wanted.delete(slot);
  }
  const taken = [...wanted].filter(([slot, answer]) => !areSame(here.get(slot), answer));
  const longest = Math.max(seconds, work.draft(work.item(item)).seconds);
  return { item, ids, move: taken.length ? { answers: taken } : undefined, seconds: longest };
}
