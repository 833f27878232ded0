// One turn on the screen: its speaker, its mark, and its words with their coded passages.

/** @import { Passage, Turn } from "./types.js" */
import { box, button, element, keyCap, press, span } from "./dom.js";

/** @typedef {{ number: number, hasKey: boolean, caption: string, isChosen: boolean, isPointedAt: boolean, judge: string }} Mark */

/**
 * A stretch of words that is shown as a passage of the rater's own, as a judge's, or as selected.
 * @typedef {{ passage: Passage, look: "own" | "others" | "selected", name?: string, colour?: string, isCurrent?: boolean }} Stretch
 */

export class TurnView {
  #heading;
  #words;
  #shownMark = "";
  #shownStretches = "[]";
  /** @type {HTMLButtonElement | null} */
  #mark = null;

  /** @param {Turn} turn */
  constructor(turn) {
    this.turn = turn;
    this.#heading = box("speaker", span("", turn.heading));
    this.#words = element("p", { class: "words", dir: turn.direction }, turn.text);
    this.element = box(`turn ${turn.role}`, this.#heading, this.#words);
  }

  /**
   * Shows how the turn stands while the current criterion is about it.
   * @param {Mark | undefined} mark
   */
  showMark(mark) {
    const wanted = mark ? JSON.stringify(mark) : "";
    if (wanted === this.#shownMark) return;
    this.#shownMark = wanted;
    this.element.classList.toggle("asked", Boolean(mark));
    this.element.classList.toggle("chosen", Boolean(mark?.isChosen));
    this.element.classList.toggle("pointed-at", Boolean(mark?.isPointedAt));
    if (!mark) {
      this.#mark?.remove();
      this.#mark = null;
      return;
    }
    this.#mark ??= this.#heading.appendChild(element("button", { type: "button", class: "mark" }));
    this.#mark.replaceChildren(span("caption", mark.caption));
    if (mark.judge) this.#mark.append(span("pill caution", mark.judge));
    this.#mark.append(span("unseen", ` Turn ${mark.number}`));
    if (mark.hasKey) this.#mark.append(keyCap(String(mark.number)));
    press(this.#mark, mark.isChosen);
  }

  /**
   * Sets the words again, cut at the edges of these stretches.
   * @param {Stretch[]} stretches
   * @param {(passage: Passage) => void} pick
   */
  showStretches(stretches, pick) {
    const wanted = JSON.stringify(stretches);
    if (wanted === this.#shownStretches) return;
    this.#shownStretches = wanted;
    const characters = [...this.turn.text];
    const cuts = new Set([0, characters.length, ...stretches.flatMap(({ passage }) => [passage.start, passage.end])]);
    const edges = [...cuts].sort((a, b) => a - b);
    const parts = document.createDocumentFragment();
    for (const [at, start] of edges.slice(0, -1).entries()) {
      const over = stretches.filter(({ passage }) => passage.start <= start && start < passage.end);
      for (const stretch of over) {
        if (stretch.name && stretch.passage.start === start) parts.append(tagOf(stretch, pick));
      }
      parts.append(painted(characters.slice(start, edges[at + 1]).join(""), over));
    }
    this.#words.replaceChildren(parts);
  }

  /**
   * Returns the offset, in code points, of a point in the document. One outside the words is at their nearer end.
   * @param {Node} node
   * @param {number} index
   */
  offsetAt(node, index) {
    const before = document.createRange();
    before.selectNodeContents(this.#words);
    const side = before.comparePoint(node, index);
    if (side < 0) return 0;
    if (side === 0) before.setEnd(node, index);
    return [...before.toString()].length;
  }

  /**
   * Returns the box around the character at an offset in code points.
   * @param {number} offset
   */
  boxAt(offset) {
    let left = [...this.turn.text].slice(0, offset).join("").length;
    const texts = document.createTreeWalker(this.#words, NodeFilter.SHOW_TEXT);
    for (let node = texts.nextNode(); node instanceof Text; node = texts.nextNode()) {
      if (left < node.length) {
        const character = document.createRange();
        character.setStart(node, left);
        character.setEnd(node, left + 1);
        return character.getBoundingClientRect();
      }
      left -= node.length;
    }
    return this.#words.getBoundingClientRect();
  }
}

/**
 * Makes a code's name for the margin. The style sheet draws the name, so that it is no part of the turn's text.
 * @param {Stretch} stretch
 * @param {(passage: Passage) => void} pick
 */
function tagOf({ passage, look, name = "", colour, isCurrent }, pick) {
  const tag = look === "own" ? button("", () => pick(passage)) : element("span", { role: "img" });
  tag.className = `tag ${look}${isCurrent ? " current" : ""}`;
  tag.setAttribute("aria-label", name);
  tag.title = name;
  if (colour) tag.style.setProperty("--code", colour);
  return tag;
}

/**
 * @param {string} text
 * @param {Stretch[]} over
 */
function painted(text, over) {
  /** @type {Node} */
  let inner = document.createTextNode(text);
  for (const { look, colour, isCurrent } of [...over].reverse()) {
    const around = element("mark", { class: isCurrent ? `${look} current` : look }, inner);
    if (colour) around.style.setProperty("--code", colour);
    inner = around;
  }
  return inner;
}
