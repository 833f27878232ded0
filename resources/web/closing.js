// What a rater sees after their last item.

/** @import { Sending } from "./sending.js" */
/** @import { Session } from "./session.js" */
import { box, button, element, paragraph, span } from "./dom.js";
import { itemRows } from "./item_list.js";
import { figure, plural } from "./words.js";

/**
 * Says how many items are rated, and offers the skipped ones and the next steps. `first` is what Enter does.
 * @param {Session} session
 * @param {Sending} sending
 * @param {(command: string) => void} command
 * @param {(position: number) => void} open
 */
export function closing(session, sending, command, open) {
  const { work, total } = session;
  const { done, skipped } = work.tally;
  let title = `You have rated ${total > 1 ? `all ${plural(total, "item")}` : "the item"}`;
  if (skipped) title = `You rated ${figure(done)} of ${plural(total, "item")}`;
  const words = sending.lastWords();
  const next = skipped > 0 && paragraph("muted", `You skipped ${figure(skipped)}: choose one to rate it now.`);
  const rows = itemRows(session, "Skipped", open);
  const send = button("primary", () => command("send_back"), "Send back", !skipped && span("with-keys", " (Enter)"));
  const comparing = box(
    "choices",
    button("", () => command("compare"), "Compare with the judge"),
    span("small", "Your answers so far are the ones that count."),
  );
  const choices = box(
    "choices",
    sending.isByFile && send,
    button("", () => open(1), "Look over your answers"),
    button("", () => open(total), "Last item"),
  );
  const parts = [element("h2", {}, title), words, next, skipped > 0 && rows];
  const first = /** @type {HTMLElement} */ (rows.firstElementChild ?? (sending.isByFile ? send : words));
  return { card: box("card notice-card", ...parts, session.mayCompare && comparing, choices), first };
}
