// What each command does, by the name that keys and buttons know it by.

/** @import { Action, Perform } from "./types.js" */
/** @import { AskedTurns } from "./turn_marks.js" */
/** @import { Form } from "./form.js" */
/** @import { ReadingPositions } from "./reading_position.js" */
/** @import { Sending } from "./sending.js" */
/** @import { Session } from "./session.js" */
import { notApplicable } from "./answering.js";
import { button, enterAtEnd, openDialog } from "./dom.js";
import { showGuidelines, showKeys } from "./help.js";
import { showItems } from "./item_list.js";

/**
 * @typedef {object} Parts
 * @property {Session} session
 * @property {Sending} sending
 * @property {Form} form
 * @property {AskedTurns} asked
 * @property {ReadingPositions} positions
 * @property {HTMLInputElement} note
 * @property {Perform} perform
 */

/**
 * Returns the commands that work anywhere, and those that need an item.
 * @param {Parts} parts
 * @returns {{ anywhere: Record<string, Action>, onAnItem: Record<string, Action> }}
 */
export function commandsOf(parts) {
  const { session, sending, form, asked, note, perform } = parts;
  /** @param {number} position */
  const open = (position) => perform(() => session.goTo(position));
  return {
    anywhere: {
      undo: () => undo(session),
      back: () => session.goTo(session.position - 1),
      resume: () => session.resume(),
      compare: () => session.compare(),
      guidelines: () => showGuidelines(session.packet),
      keys: () => showKeys(session.packet),
      list: () => showItems(session, "All", open),
      list_flagged: () => showItems(session, "Flagged", open),
      list_skipped: () => showItems(session, "Skipped", open),
      send_back: () => sending.sendBack(perform),
      more: () => offerMore(parts),
    },
    onAnItem: {
      submit: () => submit(session, form),
      skip: () => session.skip(),
      not_applicable: () => notApplicable(session),
      flag: () => session.toggleFlag(),
      forward: () => session.goTo(session.position + 1),
      up: () => session.moveCursor(session.cursor - 1),
      down: () => session.moveCursor(session.cursor + 1),
      next_turn: () => asked.point(1),
      previous_turn: () => asked.point(-1),
      mark_turn: () => asked.markPointedAt(),
      note: () => enterAtEnd(note),
      find_option: () => form.input.enter(),
    },
  };
}

/**
 * @param {Session} session
 * @param {Form} form
 */
async function submit(session, form) {
  const { cursor } = session;
  if ((await session.submit()) || session.cursor !== cursor) return null;
  form.bringIntoView();
  return "Answer this question first.";
}

/** @param {Session} session */
async function undo(session) {
  const undone = await session.undo();
  return undone ? `Undid ${undone}.` : "There is nothing to undo.";
}

/** @param {Parts} parts */
function offerMore({ session, sending, positions, perform }) {
  /** @param {string} sentence */
  const loaded = (sentence) => perform(() => session.begin().then(() => sentence));
  const remove = () => sending.remove(() => positions.forget());
  const choices = [
    button("", () => perform(() => showKeys(session.packet)), "Keys (F1)"),
    sending.isByFile
      ? button("", () => sending.load(loaded), "Load a returned file…")
      : button("", () => perform(() => sending.sendBack(perform)), "Send back as a file…"),
    button("", () => perform(remove), "Remove my work from this browser…"),
  ];
  openDialog("More", [], choices).classList.add("menu");
}
