// Coming in by a crowd's link: the consent text, and the worker's id from Prolific or MTurk.

/** @import { HubClient } from "./hub_client.js" */
/** @import { Offer } from "./types.js" */
import { showCard } from "./cards.js";
import { box, button, element, field, paragraph } from "./dom.js";
import { HubError } from "./errors.js";
import { newId } from "./ledger.js";
import { note, noted } from "./storage.js";
import { cleaned } from "./words.js";

const PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE";

/**
 * Returns the first of these parameters that the address has. A platform may have put them before or after the token.
 * @param {string[]} names In small letters.
 */
function parameter(...names) {
  for (const [name, value] of new URLSearchParams(`${location.search}${location.hash}`.replace(/[#?]/g, "&"))) {
    const isPlaceholder = /[{}]/.test(value);
    if (names.includes(name.toLowerCase()) && value.trim() && !isPlaceholder) return value.trim();
  }
  return "";
}

function workerInAddress() {
  return parameter("prolific_pid", "workerid");
}

/**
 * Returns the token of the share that this browser has had by this link, if any.
 * Where the id was typed, it asks first, since someone else may be at the computer.
 * @param {string} door The link's token.
 * @returns {Promise<string>}
 */
export function claimed(door) {
  const token = noted(`claim ${door} ${workerInAddress()}`);
  if (!token || workerInAddress()) return Promise.resolve(token);
  return new Promise((resolve) => {
    const same = button("primary", () => resolve(token), "Yes, go on");
    const other = button("", () => resolve(""), "No, I am someone else");
    showCard(
      "Have you already begun?",
      paragraph("", `Is your id ${noted(`typed ${door}`)}?`),
      box("choices", same, other),
    );
  });
}

/** @param {string} door */
export function forgetClaim(door) {
  note(`claim ${door} ${workerInAddress()}`, "");
}

/**
 * Asks for consent, and resolves with the token of the worker's own share.
 * @param {HubClient} client
 * @param {string} door
 * @param {Offer} offer
 * @returns {Promise<string>}
 */
export function comeIn(client, door, { title, consent, is_closed }) {
  const text = element("div", { class: "consent" }, ...consent.split(/\n\s*\n/).map((part) => paragraph("", part)));
  const visit = parameter("session_id", "assignmentid");
  if (visit === PREVIEW) {
    showCard(title, text, paragraph("lead", "This is a preview. Accept the task to take part."));
    return new Promise(() => {});
  }
  const given = workerInAddress();
  const typed = field("Your worker id", "Your Prolific id or MTurk worker id");
  const outcome = element("p", { class: "bad", role: "alert" });
  // It lets the same person come again. The platform's own id for the visit also does that in another browser.
  const secret = visit.length >= 8 ? visit.slice(0, 200) : noted(`secret ${door}`) || newId();
  return new Promise((resolve) => {
    const agree = async () => {
      const worker = given || cleaned(typed.value);
      outcome.textContent = worker ? "" : "Type your worker id first, so that you can be paid.";
      if (!worker) return typed.focus();
      try {
        if (secret !== visit) note(`secret ${door}`, secret);
        const token = await client.arrive(worker, secret);
        note(`claim ${door} ${given}`, token);
        if (!given) note(`typed ${door}`, worker);
        return resolve(token);
      } catch (error) {
        if (!(error instanceof HubError)) throw error;
        outcome.textContent = error.status ? error.message : `${error.message} Try again in a moment.`;
        return undefined;
      }
    };
    const decline = () =>
      showCard("You have not taken part", paragraph("", "Nothing was stored. You can close this page."));
    const choices = box("choices", button("agree", agree, "I agree"), button("", decline, "I do not agree"));
    typed.maxLength = 100;
    const closed = is_closed && paragraph("notice", "This study is closed. Only someone who has begun can go on.");
    showCard(title, closed, text, !given && element("label", {}, "Your worker id", typed), choices, outcome);
  });
}
