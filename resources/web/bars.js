// What stands around the item: whose packet it is, the progress, and the commands with their keys.

/** @import { Sending } from "./sending.js" */
/** @import { Session } from "./session.js" */
import { box, button, element, keyCap, paragraph, say, span } from "./dom.js";
import { figure, timeLeft } from "./words.js";

const CONTROL = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl+";
const NO_JUDGE = "This browser shows no judge's answers, since it could not keep a record that you saw them.";

export class Bars {
  #session;
  #blind = span("pill");
  #state = span("pill caution");
  #count = span("count");
  #progress = element("progress", { "aria-label": "Items rated" });
  #status = element("p", { class: "outcome", role: "status" });
  #submitWord = span("");
  #submit;
  #flag;
  /** @type {HTMLElement[]} */
  #onAnItem;

  /**
   * @param {Session} session
   * @param {Sending} sending
   * @param {(name: string) => void} command
   */
  constructor(session, sending, command) {
    this.#session = session;
    const { packet } = session;
    /** @type {(name: string, key: string, text: string | Node) => HTMLButtonElement} */
    const hint = (name, key, text) => button(`hint ${name}`, () => command(name), keyCap(key), " ", text);
    /** @type {(name: string, arrow: string, text: string) => HTMLButtonElement} */
    const move = (name, arrow, text) => {
      const made = button("move", () => command(name), arrow);
      made.setAttribute("aria-label", text);
      return made;
    };
    this.header = element(
      "header",
      {},
      box(
        "packet-bar",
        span("brand", "Earwitness"),
        sending.standing(),
        button("", () => command("list"), "Items"),
        sending.isByFile && button("", () => command("send_back"), "Send back"),
        button("", () => command("more"), "More"),
      ),
      ...sending.notices(),
      session.withholdsJudge && paragraph("notice", NO_JUDGE),
      Boolean(packet.notice) && paragraph("notice brief", packet.notice),
      box(
        "title-bar",
        element("h1", { dir: "auto" }, packet.title),
        this.#blind,
        this.#state,
        this.#count,
        this.#progress,
        move("back", "←", "Previous item"),
        move("forward", "→", "Next item"),
      ),
    );
    this.#submit = hint("submit", "Enter", this.#submitWord);
    this.#flag = hint("flag", "F", "Flag");
    const skip = hint("skip", "S", "Skip");
    const notApplicable = hint("not_applicable", "X", "Not applicable");
    this.#onAnItem = [this.#submit, skip, notApplicable, this.#flag];
    const hints = [this.#submit, hint("undo", `${CONTROL}Z`, "Undo"), skip, notApplicable, this.#flag];
    this.footer = element("footer", {}, ...hints, hint("guidelines", "G", "Guidelines"), this.#status);
  }

  /**
   * Says how an action came out.
   * @param {string} text
   * @param {"good" | "bad" | ""} look
   */
  tell(text, look = "") {
    this.#status.textContent = text;
    this.#status.className = `outcome ${look}`;
  }

  /** Where the rater is, in words. */
  get where() {
    const { item, position, total, work } = this.#session;
    return item ? `${figure(position)} of ${figure(total)}` : `${figure(work.tally.done)} of ${figure(total)} rated`;
  }

  display() {
    const session = this.#session;
    const { item, state, judge, secondsLeft } = session;
    const { isFlagged } = session.remark;
    say(this.#count, secondsLeft ? `${this.where} · ${timeLeft(secondsLeft)}` : this.where);
    this.#progress.max = session.total;
    this.#progress.value = session.work.tally.done;
    say(this.#blind, blindness(session));
    this.#blind.classList.toggle("caution", !session.isBlind && !item?.isPractice);
    const states = [state === "done" && "Submitted", state === "skipped" && "Skipped"];
    states.push(Boolean(judge) && !item?.isPractice && "Judge shown", isFlagged && "Flagged");
    say(this.#state, states.filter(Boolean).join(" · "));
    for (const each of this.#onAnItem) each.hidden = !item;
    say(this.#submitWord, state === "done" ? "Next" : "Submit");
    this.#submit.classList.toggle("ready", session.isComplete);
    this.#flag.setAttribute("aria-pressed", String(isFlagged));
  }
}

/** @param {Session} session */
function blindness({ item, judge, isBlind }) {
  if (!item) return "";
  if (item.isPractice) return "Practice";
  if (judge) return "";
  return isBlind ? "Blind" : "Others' answers seen";
}
