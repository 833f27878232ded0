// The guidelines, and the list of keys.

/** @import { Packet } from "./types.js" */
import { element, openDialog, paragraph } from "./dom.js";

/** @type {[string, string][]} */
const KEYS = [
  ["1 to 9", "Answer. Where several can be chosen, tick that option or turn"],
  ["0", "None of these"],
  ["Enter", "Next open question, or submit"],
  ["↑ ↓", "Previous and next question"],
  ["← →", "Previous and next item"],
  ["End", "First item left to rate"],
  ["Ctrl+Z", "Undo"],
  ["S, X", "Skip the item; not applicable, for this question"],
  ["F, N", "Flag the item; write a note"],
  ["G", "Guidelines"],
  ["Ctrl+S", "Send back"],
  ["Ctrl+L, Shift+F, Shift+S", "List all your items, the flagged ones, or the skipped ones"],
  ["Space, Shift+Space", "Scroll down and up"],
  ["J, K, M", "Point at the next or previous turn, and mark it"],
  ["/ and Esc", "Enter and leave a field"],
  ["Ctrl+F, Ctrl+=, Ctrl+-", "The browser's own find, larger text and smaller text"],
];

/** @type {[string, string][]} */
const FOR_PASSAGES = [
  ["J, K", "Select the next or previous sentence"],
  ["← →, ↑ ↓, Ctrl+↑ ↓", "Move the selection by a word, a sentence or a turn. With Shift, stretch it"],
  ["[ ]", "Move its start"],
  ["A code's key, or /", "Give the selected words that code, or find or propose one"],
  ["P, Shift+P", "Go to the next or previous passage"],
  ["A, R, M, Delete", "Adjust it to the selection, recode it, write its memo, or remove it"],
  ["Esc", "Select nothing"],
];

/** @param {[string, string][]} terms */
function definitions(terms) {
  const list = element("dl");
  for (const [term, meaning] of terms) {
    list.append(element("dt", { dir: "auto" }, term), element("dd", { dir: "auto" }, meaning));
  }
  return list;
}

/**
 * Shows the guidelines. The key that opened them closes them.
 * @param {Packet} packet
 */
export function showGuidelines(packet) {
  const parts = packet.guidelines.map((part) => {
    if (part.heading !== undefined) return element("h3", { dir: "auto" }, part.heading);
    return part.terms ? part.terms.length > 0 && definitions(part.terms) : paragraph("", part.paragraph);
  });
  const dialog = openDialog(`Guidelines: ${packet.rubric}`, parts);
  dialog.addEventListener("keydown", (event) => {
    if (event.key.toUpperCase() === "G" && !event.repeat && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      dialog.close();
    }
  });
}

/** @param {Packet} packet */
export function showKeys(packet) {
  const isCoded = packet.criteria.some((criterion) => criterion.marksPassages);
  const more = isCoded ? [element("h3", {}, "Marking passages"), definitions(FOR_PASSAGES)] : [];
  openDialog("Keys", [definitions(KEYS), ...more]);
}
