// Which of a rater's answers to an item stand, and whether the item is done. It follows `domain/rating/rating.py` and
// `questions.py`, but only to draw the screen: the merge works all of this out again.

/** @import { Answer, Answers, Item, Packet, Question, Rating, Slot, SlotFields, State } from "./types.js" */

/** @type {Answer} */
export const RETRACTED = { status: "retracted", value: null, note: "" };
/** @type {Answer} */
export const SKIPPED = { status: "skipped", value: null, note: "" };
/** @type {Answer} */
export const NOT_APPLICABLE = { status: "not_applicable", value: null, note: "" };

/** A rater's flag and note on an item share one slot. */
export const REMARK = slotOf({ criterion: "", turn: 0, facet: "" });

/** @param {SlotFields} fields */
export function slotOf({ criterion, turn, facet }) {
  return JSON.stringify([criterion, turn, facet]);
}

/**
 * @param {string} value
 * @returns {Answer}
 */
export function answered(value) {
  return { status: "answered", value, note: "" };
}

/**
 * @param {boolean} isFlagged
 * @param {string} note
 * @returns {Answer}
 */
export function remark(isFlagged, note) {
  return isFlagged || note ? { status: "answered", value: isFlagged ? "1" : "0", note } : RETRACTED;
}

/**
 * Says whether the rater has dealt with the slot.
 * @param {Answer | undefined} answer
 */
export function settles(answer) {
  return answer?.status === "answered" || answer?.status === "not_applicable";
}

/**
 * Says whether two answers are the same, apart from their notes.
 * @param {Answer | undefined} first
 * @param {Answer | undefined} second
 */
export function agree(first = RETRACTED, second = RETRACTED) {
  return first.status === second.status && first.value === second.value;
}

/**
 * @param {Answer | undefined} first
 * @param {Answer | undefined} second
 */
export function areSame(first = RETRACTED, second = RETRACTED) {
  return agree(first, second) && first.note === second.note;
}

/**
 * Gives each of a question's slots the same answer.
 * @param {Slot[]} slots
 * @param {Answer} answer
 * @returns {Answers}
 */
export function allAs(slots, answer) {
  return new Map(slots.map((slot) => [slot, answer]));
}

/** @param {Rating[]} ratings */
export function unsuperseded(ratings) {
  const replaced = new Set(ratings.flatMap((rating) => rating.supersedes));
  return ratings.filter((rating) => !replaced.has(rating.id));
}

/**
 * Returns the current answers. Two for a slot come from two computers, and are a conflict.
 * @param {Rating[]} ratings
 */
export function standing(ratings) {
  const skips = new Set(ratings.filter((rating) => rating.answer.status === "skipped").map((rating) => rating.id));
  /** @type {Map<Slot, Answer[]>} */
  const found = new Map();
  for (const { slot, answer, supersedes } of unsuperseded(ratings)) {
    const takesBackASkip = skips.size > 0 && areSame(answer, RETRACTED) && supersedes.every((id) => skips.has(id));
    const others = found.get(slot) ?? [];
    if (!takesBackASkip && !others.some((other) => areSame(other, answer))) found.set(slot, [...others, answer]);
  }
  for (const [slot, answers] of found) {
    if (answers.length > 1) found.set(slot, reconciled(slot, answers));
    else if (areSame(answers[0], RETRACTED)) found.delete(slot);
  }
  return found;
}

/**
 * Notes add up, and a skip gives way to anything.
 * @param {Slot} slot
 * @param {Answer[]} answers
 */
function reconciled(slot, answers) {
  if (slot === REMARK) {
    const isFlagged = answers.some((each) => each.value === "1");
    const notes = new Set(answers.map((each) => each.note).filter(Boolean));
    return [remark(isFlagged, [...notes].sort().join(" / "))];
  }
  return answers.some(settles) ? answers.filter((each) => each.status !== "skipped") : [SKIPPED];
}

/**
 * Returns the current answers, without the slots that are in conflict.
 * @param {Rating[]} ratings
 */
export function undisputed(ratings) {
  /** @type {Answers} */
  const current = new Map();
  for (const [slot, answers] of standing(ratings)) {
    if (answers.length === 1) current.set(slot, answers[0]);
  }
  return current;
}

/**
 * @param {Packet} packet
 * @param {Item} item
 * @returns {Question[]}
 */
export function questionsOf(packet, item) {
  return item.questions.map((asked) => {
    const criterion = packet.criteria[asked.criterion];
    const turns = asked.turns.length ? asked.turns : [0];
    const slots = turns.map((turn) => slotOf({ criterion: criterion.name, turn, facet: asked.facet }));
    return { ...asked, criterion, slots };
  });
}

/**
 * @param {Question} question
 * @param {Answers} answers
 */
export function isAnswered(question, answers) {
  return question.slots.every((slot) => settles(answers.get(slot)));
}

/**
 * Says whether a question must still be answered before the item can be submitted.
 * @param {Question} question
 * @param {Answers} answers
 */
export function isOpen(question, answers) {
  return !question.criterion.isOptional && !isAnswered(question, answers);
}

/**
 * Returns where a rater with these ratings stands with an item. A question with two answers has been answered.
 * @param {Question[]} questions
 * @param {Rating[]} ratings
 * @returns {State}
 */
export function stateOf(questions, ratings) {
  /** @type {Answers} */
  const submitted = new Map();
  for (const [slot, answers] of standing(ratings)) submitted.set(slot, answers.find(settles) ?? answers[0]);
  const given = questions.flatMap((question) => question.slots).map((slot) => submitted.get(slot));
  if (given.some(settles) && !questions.some((question) => isOpen(question, submitted))) return "done";
  return given.some((answer) => answer?.status === "skipped") ? "skipped" : "pending";
}
