// The changes that make up a draft. Undo takes back the last of them.

/** @import { Answers, Move } from "./types.js" */
import { answered } from "./answers.js";
import { passagesIn, spelt, valueOfPassages } from "./values.js";

/**
 * Returns the move that gives these answers. Of passages it keeps only the difference, or a draft would be vast.
 * @param {Answers} before
 * @param {Answers} answers
 * @returns {Move}
 */
export function moveTo(before, answers) {
  for (const [slot, answer] of answers) {
    const now = passagesIn(answer);
    if (now.length && answers.size === 1) {
      const then = passagesIn(before.get(slot));
      const stay = new Set(now.map(spelt));
      const were = new Set(then.map(spelt));
      const removed = then.filter((each) => !stay.has(spelt(each)));
      return { slot, removed, added: now.filter((each) => !were.has(spelt(each))) };
    }
  }
  return { answers: [...answers] };
}

/** @param {Move} move */
export function slotsOf(move) {
  return "slot" in move ? [move.slot] : move.answers.map(([slot]) => slot);
}

/**
 * Returns the answers as some moves leave them.
 * @param {Answers} before
 * @param {Move[]} moves
 */
export function afterMoves(before, moves) {
  const answers = new Map(before);
  /** @type {Map<string, Set<string>>} */
  const edited = new Map();
  for (const move of moves) {
    if ("slot" in move) {
      const passages = edited.get(move.slot) ?? new Set(passagesIn(answers.get(move.slot)).map(spelt));
      for (const passage of move.removed) passages.delete(spelt(passage));
      for (const passage of move.added) passages.add(spelt(passage));
      edited.set(move.slot, passages);
    } else {
      for (const [slot, answer] of move.answers) {
        answers.set(slot, answer);
        edited.delete(slot);
      }
    }
  }
  for (const [slot, passages] of edited) {
    answers.set(slot, answered(valueOfPassages([...passages].map((each) => JSON.parse(each)))));
  }
  return answers;
}
