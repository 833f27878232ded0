// What a rater sees after their last item.

/** @import { Session } from "./session.js" */
import { box, button, element, paragraph, span } from "./dom.js";
import { itemRows } from "./item_list.js";
import { figure, plural } from "./words.js";

/**
 * Says how many items are rated, and offers the skipped ones and the next steps. `first` is what Enter does.
 * @param {Session} session
 * @param {(command: string) => void} command
 * @param {(position: number) => void} open
 */
export function closing(session, command, open) {
  const { work, total } = session;
  const { done, skipped } = work.tally;
  const saved = work.log.isLasting ? "Everything is saved in this browser." : "Nothing is saved in this browser.";
  let title = `You have rated ${total > 1 ? `all ${plural(total, "item")}` : "the item"}`;
  let next = work.hasUnsent
    ? "Some of it is in no returned file, and your lead gets it only when you send it back."
    : "Send your lead the newest file, if you have not yet.";
  if (skipped) {
    title = `You rated ${figure(done)} of ${plural(total, "item")}`;
    next = `You skipped ${figure(skipped)}: choose one to rate it now.`;
  }
  const rows = itemRows(session, "Skipped", open);
  const send = button("primary", () => command("send_back"), "Send back", !skipped && span("with-keys", " (Enter)"));
  const comparing = box(
    "choices",
    button("", () => command("compare"), "Compare with the judge"),
    span("small", "Your answers so far are the ones that count."),
  );
  const choices = box(
    "choices",
    send,
    button("", () => open(1), "Look over your answers"),
    button("", () => open(total), "Last item"),
  );
  const parts = [element("h2", {}, title), paragraph("muted", `${saved} ${next}`), skipped > 0 && rows];
  const first = /** @type {HTMLElement} */ (rows.firstElementChild ?? send);
  return { card: box("card notice-card", ...parts, session.mayCompare && comparing, choices), first };
}
