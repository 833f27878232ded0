// The ways of answering a session's current question.

/** @import { Answer, Answers, Option, Passage } from "./types.js" */
/** @import { Session } from "./session.js" */
import { NOT_APPLICABLE, RETRACTED, allAs, answered } from "./answers.js";
import { InputError } from "./errors.js";
import { chosenIn, passagesIn, spelt, valueOfPassages, valueOfSeveral, valueOfTyped } from "./values.js";
import { withCurrentCode } from "./values.js";
import { plural } from "./words.js";

/**
 * Answers with an option and moves on, or toggles it where several can be chosen.
 * @param {Session} session
 * @param {Option} option
 */
export async function choose(session, option) {
  const { criterion, slots } = session.question;
  if (!criterion.allowsSeveral) return answerAndMoveOn(session, answered(option.value));
  const isWanted = !chosenIn(criterion, session.answer).includes(option);
  return session.change(() => {
    const before = chosenIn(criterion, session.answer);
    const chosen = criterion.options.filter((each) => (each === option ? isWanted : before.includes(each)));
    return chosen.length ? allAs(slots, answered(valueOfSeveral(chosen))) : withNothingLeft(session);
  });
}

/**
 * Marks or unmarks a turn.
 * @param {Session} session
 * @param {number} turn
 */
export function toggleTurn(session, turn) {
  const { question } = session;
  const isWanted = !session.markedTurns(question).includes(turn);
  return session.change(() => {
    const before = session.markedTurns(question);
    const marks = question.turns.map((each) => (each === turn ? isWanted : before.includes(each)));
    if (!marks.includes(true)) return withNothingLeft(session);
    return new Map(question.slots.map((slot, at) => [slot, answered(marks[at] ? "1" : "0")]));
  });
}

/**
 * Returns the answer that a typed number or text gives. A blank takes the answer back.
 * @param {Session} session
 * @param {string} typed
 */
export function withTyped(session, typed) {
  const { criterion, slots } = session.question;
  return allAs(slots, typed ? answered(valueOfTyped(criterion, typed)) : RETRACTED);
}

/**
 * Returns the answer with some passages taken out, and others put in.
 * @param {Session} session
 * @param {Passage[]} removed
 * @param {Passage[]} added
 */
export function withPassages(session, removed, added) {
  const { criterion, slots } = session.question;
  const gone = new Set(removed.map(spelt));
  const staying = passagesIn(session.answer).filter((passage) => !gone.has(spelt(passage)));
  const passages = [...staying, ...added.map((passage) => withCurrentCode(criterion, passage))];
  return passages.length ? allAs(slots, answered(valueOfPassages(passages))) : withNothingLeft(session);
}

/**
 * Answers that no option, or no turn, applies; or that there is nothing to mark.
 * @param {Session} session
 */
export function noneOfThese(session) {
  return answerAndMoveOn(session, nothing(session));
}

/** @param {Session} session */
export function notApplicable(session) {
  return answerAndMoveOn(session, NOT_APPLICABLE);
}

/**
 * @param {Session} session
 * @param {Answer} answer
 */
async function answerAndMoveOn(session, answer) {
  await session.change(() => {
    const count = passagesIn(session.answer).length; // One stray key must not clear an hour's coding.
    if (count) throw new InputError(`First remove your ${plural(count, "passage")}.`);
    return allAs(session.question.slots, answer);
  });
  session.moveCursor(session.cursor + 1);
}

/** @param {Session} session */
function nothing(session) {
  return answered(session.question.criterion.marksTurns ? "0" : "[]");
}

/**
 * "None of these" must be said, not left to happen; but a submitted item stays complete.
 * @param {Session} session
 * @returns {Answers}
 */
function withNothingLeft(session) {
  return allAs(session.question.slots, session.state === "done" ? nothing(session) : RETRACTED);
}
