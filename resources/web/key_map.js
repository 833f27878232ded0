// Which command each key gives, as in the window.

/** @import { Key } from "./keyboard.js" */

/** @type {Record<string, string>} */
const COMMANDS = {
  Enter: "submit",
  "Ctrl+Z": "undo",
  S: "skip",
  X: "not_applicable",
  F: "flag",
  N: "note",
  G: "guidelines",
  Left: "back",
  Right: "forward",
  End: "resume",
  Up: "up",
  Down: "down",
  J: "next_turn",
  K: "previous_turn",
  M: "mark_turn",
  "/": "find_option",
  "Ctrl+L": "list",
  "Ctrl+S": "send_back", // The browser would save the page, which holds no answers.
  F1: "keys",
};
/** @type {Record<string, string>} */
const WITH_SHIFT = { F: "list_flagged", S: "list_skipped" };

const FROM_ANY_FIELD = ["list", "keys", "send_back"];
const SHORTEST_LINE = 30; // characters that a box to write in has room for

/**
 * @param {Key} key
 * @returns {string | undefined}
 */
export function commandFor({ name, isShifted }) {
  return (isShifted && WITH_SHIFT[name]) || COMMANDS[name];
}

/**
 * Says whether a key is a command even while a note or a memo is being typed.
 * @param {Key} key
 */
export function worksInAnyField(key) {
  return FROM_ANY_FIELD.includes(commandFor(key) ?? "");
}

/**
 * Says whether a key edits an answer's field. Those that would do nothing in it go on rating.
 * @param {Key} key
 * @param {HTMLInputElement | HTMLTextAreaElement} editor
 */
export function editsField({ name, isShifted }, editor) {
  const { value, selectionStart, selectionEnd } = editor;
  const hasLines = editor instanceof HTMLTextAreaElement;
  if (name === "Enter") return hasLines && isShifted;
  if (name === "Down") return hasLines;
  if (name === "Up") {
    const before = value.slice(0, selectionStart ?? 0);
    return hasLines && (before.includes("\n") || before.length > SHORTEST_LINE);
  }
  if (["Left", "Right", "Space", "Ctrl+Z"].includes(name)) {
    const isAllSelected = selectionStart === 0 && selectionEnd === value.length;
    return hasLines ? value !== "" : !isAllSelected;
  }
  return true;
}
