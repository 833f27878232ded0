// The cards that fill the page before the rating screen does.

/** @import { Log } from "./types.js" */
/** @import { Child } from "./dom.js" */
import { box, button, element, paragraph, span } from "./dom.js";
import { NO_LOG } from "./storage.js";

/**
 * Fills the page with one card.
 * @param {string} title
 * @param {Child[]} contents
 */
export function showCard(title, ...contents) {
  const card = box("card notice-card", span("brand", "Earwitness"), element("h1", { dir: "auto" }, title), ...contents);
  document.body.replaceChildren(element("main", {}, box("centred", card)));
  /** @type {HTMLElement | null} */ (card.querySelector("input, .primary"))?.focus({ preventScroll: true });
}

/**
 * Says whether the browser lacks something that the page needs, having told the rater if so.
 * @param {boolean} needsCrypto
 */
export function isTooOld(needsCrypto) {
  if ("CompressionStream" in window && "findLast" in Array.prototype && (crypto.subtle || !needsCrypto)) return false;
  showCard("This browser is too old", paragraph("", "Open this in a current Chrome, Edge, Firefox or Safari."));
  return true;
}

/**
 * @param {string} atRisk
 * @returns {Promise<Log>}
 */
export function warnOfNoStorage(atRisk) {
  return new Promise((resolve) => {
    showCard(
      "This browser will not save your work",
      paragraph(
        "",
        "It may be a private window, or set to block stored data. Open this in an ordinary window, or in another browser.",
      ),
      paragraph("", `You can rate here all the same, but closing or reloading the page then loses ${atRisk}.`),
      box(
        "choices",
        button("", () => resolve(NO_LOG), "Go on without saving"),
      ),
    );
  });
}
