// The list of a rater's items, with the flagged and the skipped ones a key away.

/** @import { Session } from "./session.js" */
import { box, button, keyCap, openDialog, paragraph, press, say, span } from "./dom.js";
import { figure, shortened } from "./words.js";

/** @typedef {"All" | "Flagged" | "Skipped"} Filter */

/** @type {Filter[]} */
const FILTERS = ["All", "Flagged", "Skipped"];
const STATES = { pending: "To do", done: "Submitted", skipped: "Skipped" };

/**
 * Returns a button for each item that fits the filter. Up and Down go from one to the next.
 * One still to do shows no words, or a repeat would give itself away.
 * @param {Session} session
 * @param {Filter} filter
 * @param {(position: number) => void} open
 */
export function itemRows({ work, packet, position }, filter, open) {
  const rows = box("item-rows");
  for (const [at, item] of packet.items.entries()) {
    const state = work.state(item);
    const { isFlagged, note } = work.remark(item);
    if ((filter === "Flagged" && !isFlagged) || (filter === "Skipped" && state !== "skipped")) continue;
    const row = button(
      "item-row",
      () => open(at + 1),
      span("small", figure(at + 1)),
      " ",
      span("beginning", state === "pending" && !isFlagged && !note ? "" : item.beginning),
    );
    row.append(" ", span(`state ${state}`, isFlagged ? `${STATES[state]} · Flagged` : STATES[state]));
    if (note) row.append(" ", span("small note", `Note: ${shortened(note, 120)}`));
    if (at + 1 === position) row.setAttribute("aria-current", "true");
    rows.append(row);
  }
  rows.addEventListener("keydown", (event) => {
    const row = /** @type {Element} */ (event.target);
    const next = { ArrowUp: row.previousElementSibling, ArrowDown: row.nextElementSibling }[event.key];
    if (next instanceof HTMLElement) next.focus();
    if (next !== undefined) event.preventDefault();
  });
  return rows;
}

/**
 * @param {Session} session
 * @param {Filter} first
 * @param {(position: number) => void} open
 */
export function showItems(session, first, open) {
  const list = box("");
  const none = paragraph("muted");
  const buttons = FILTERS.map((filter) => button("hint", () => show(filter), keyCap(filter[0]), filter));
  const dialog = openDialog("Your items", [box("filters", ...buttons), list, none]);

  /** @param {Filter} filter */
  function show(filter) {
    const rows = itemRows(session, filter, (position) => {
      dialog.close();
      open(position);
    });
    list.replaceChildren(rows);
    say(none, rows.children.length ? "" : `No item is ${filter.toLowerCase()}.`);
    for (const [at, each] of buttons.entries()) press(each, FILTERS[at] === filter);
    const start = rows.querySelector("[aria-current]") ?? rows.firstElementChild ?? buttons[FILTERS.indexOf(filter)];
    /** @type {HTMLElement} */ (start).focus();
  }

  dialog.addEventListener("keydown", (event) => {
    const filter = FILTERS.find((each) => each[0] === event.key.toUpperCase());
    if (filter && !event.ctrlKey && !event.metaKey) show(filter);
  });
  show(first);
}
