// An item, set for reading: one excerpt, the two sides of a pair, or an excerpt above some texts to compare.

/** @import { Item, Packet, Passage, Place } from "./types.js" */
/** @import { Mark, Stretch } from "./turn_view.js" */
import { box, element } from "./dom.js";
import { leading } from "./selection.js";
import { TurnView } from "./turn_view.js";

const SPEAKER = 26; // pixels at the top, which the speaker's name covers once the text is scrolled

export class Reader {
  /** @type {TurnView[]} Those of the first pane, which answers number from 1. */
  turns = [];
  /** @type {HTMLElement[]} */
  #panes = [];
  #isSideBySide;

  /** @param {Packet} packet */
  constructor(packet) {
    this.#isSideBySide = packet.isSideBySide;
    this.element = element("div", { class: "item", role: "group", "aria-label": "The item", tabindex: "0" });
    this.element.classList.toggle("mutes-interviewer", packet.mutesInterviewer && !packet.isSideBySide);
  }

  /** @param {Item} item */
  show(item) {
    const views = item.panes.map((pane) => pane.turns.map((turn) => new TurnView(turn)));
    this.turns = views[0];
    this.#panes = item.panes.map(({ name }, at) => {
      const text = box("text");
      for (const view of views[at]) text.append(view.element);
      return element("div", { class: "pane", role: "group", "aria-label": name, tabindex: "0" }, text);
    });
    const cards = this.#panes.map((pane, at) => {
      return box("card", this.#isSideBySide && element("h2", {}, item.panes[at].name), pane);
    });
    const hasTexts = cards.length > 1 && !this.#isSideBySide;
    this.element.classList.toggle("has-texts", hasTexts);
    this.element.classList.toggle("has-several", cards.length > 1);
    this.element.replaceChildren(...(hasTexts ? [cards[0], box("texts", ...cards.slice(1))] : cards));
  }

  toTheTop() {
    this.#scroller().scrollTop = 0;
  }

  /** @param {Map<number, Mark>} marks By the number of their turn. */
  showMarks(marks) {
    for (const [at, view] of this.turns.entries()) view.showMark(marks.get(at + 1));
  }

  /**
   * @param {Stretch[]} stretches
   * @param {(passage: Passage) => void} pick
   */
  showStretches(stretches, pick) {
    /** @type {Stretch[][]} */
    const byTurn = this.turns.map(() => []);
    for (const stretch of stretches) byTurn[stretch.passage.turn - 1].push(stretch);
    for (const [at, view] of this.turns.entries()) view.showStretches(byTurn[at], pick);
  }

  /**
   * Returns the number of the turn that holds a node, or 0 if none does.
   * @param {EventTarget | null} node
   */
  turnOf(node) {
    return node instanceof Node ? this.turns.findIndex((view) => view.element.contains(node)) + 1 : 0;
  }

  /**
   * Returns the two ends of what the browser has selected in the turns, which are the same for a click.
   * @returns {[Place, Place] | null}
   */
  selected() {
    const selection = getSelection();
    if (!selection?.rangeCount) return null;
    const range = selection.getRangeAt(0);
    const first = this.turns.findIndex((view) => range.intersectsNode(view.element));
    const last = this.turns.findLastIndex((view) => range.intersectsNode(view.element));
    if (first < 0) return null;
    return [
      { turn: first + 1, offset: this.turns[first].offsetAt(range.startContainer, range.startOffset) },
      { turn: last + 1, offset: this.turns[last].offsetAt(range.endContainer, range.endOffset) },
    ];
  }

  /**
   * Returns the place under a point of the window, if it is in a turn.
   * @param {number} x
   * @param {number} y
   * @returns {Place | null}
   */
  placeAt(x, y) {
    const caret = document.caretPositionFromPoint?.(x, y);
    const range = caret ? null : document.caretRangeFromPoint(x, y); // Safari has only this.
    const node = caret?.offsetNode ?? range?.startContainer ?? null;
    const turn = this.turnOf(node);
    if (!node || !turn) return null;
    return { turn, offset: this.turns[turn - 1].offsetAt(node, caret?.offset ?? range?.startOffset ?? 0) };
  }

  /**
   * Returns the first place that can be read without scrolling.
   * @returns {Place}
   */
  firstInView() {
    const scroller = this.#scroller();
    if (!scroller.scrollTop || !this.turns.length) return { turn: 1, offset: 0 };
    const top = scroller.getBoundingClientRect().top + SPEAKER;
    const above = leading(this.turns.length - 1, (at) => this.turns[at].element.getBoundingClientRect().bottom <= top);
    const view = this.turns[above];
    return { turn: above + 1, offset: leading([...view.turn.text].length - 1, (at) => view.boxAt(at).top < top - 1) };
  }

  /**
   * Scrolls a place to the top.
   * @param {Place} place
   */
  readFrom({ turn, offset }) {
    const scroller = this.#scroller();
    const top = this.turns[turn - 1]?.boxAt(offset).top;
    if (top !== undefined) scroller.scrollTop += top - scroller.getBoundingClientRect().top - SPEAKER;
  }

  /**
   * Scrolls a place to a third of the way down, unless it is in view with a line to spare.
   * @param {Place} place
   */
  bringIntoView({ turn, offset }) {
    const line = this.turns[turn - 1].boxAt(offset);
    this.#reveal(line.top - line.height, line.bottom + line.height, 1 / 3);
  }

  /**
   * Scrolls to a turn, unless it is wholly in view.
   * @param {number} turn
   */
  scrollTo(turn) {
    const { top, bottom } = this.turns[turn - 1].element.getBoundingClientRect();
    this.#reveal(top, bottom, 1 / 5);
  }

  /** @param {number} pages */
  scroll(pages) {
    for (const each of new Set([this.#scroller(), ...this.#panes])) each.scrollTop += pages * each.clientHeight * 0.8;
  }

  /**
   * @param {number} top
   * @param {number} bottom
   * @param {number} share How far down the top should be, if it has to be scrolled to.
   */
  #reveal(top, bottom, share) {
    const scroller = this.#scroller();
    const area = scroller.getBoundingClientRect();
    if (top < area.top || bottom > area.bottom) scroller.scrollTop += top - area.top - area.height * share;
  }

  /** Returns what scrolls the turns. On a narrow screen, that may hold the other panes too, and the form. */
  #scroller() {
    /** @type {HTMLElement | null} */
    let around = this.#panes[0];
    while (around && getComputedStyle(around).overflowY !== "auto") around = around.parentElement;
    return around ?? this.element;
  }
}
