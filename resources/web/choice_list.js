// A list that typing in a field narrows, of options or of codes.

import { element, field } from "./dom.js";
import { onOneLine } from "./words.js";

let lists = 0;

/** @template Choice */
export class ChoiceList {
  /** @type {Choice[]} */
  choices = [];
  #current = -1;

  /**
   * @param {string} name
   * @param {string} placeholder
   * @param {(choice: Choice) => void} take
   */
  constructor(name, placeholder, take) {
    lists += 1;
    const id = `list-${lists}`;
    this.query = field(name, placeholder);
    this.query.setAttribute("role", "combobox");
    this.query.setAttribute("aria-controls", id);
    this.query.setAttribute("aria-expanded", "true");
    this.list = element("div", { id, class: "choice-list", role: "listbox", "aria-label": name });
    this.list.addEventListener("mousedown", (event) => event.preventDefault()); // The field keeps what was typed.
    this.list.addEventListener("click", (event) => {
      const at = [...this.list.children].findIndex((row) => row.contains(/** @type {Node} */ (event.target)));
      if (at >= 0) take(this.choices[at]);
    });
  }

  /** The choice that Enter would take. */
  get current() {
    return this.#current < 0 ? undefined : this.choices[this.#current];
  }

  /**
   * Lists these choices. If something has been typed, it points at the first.
   * @param {Choice[]} choices
   * @param {(choice: Choice) => HTMLElement} rowOf
   */
  show(choices, rowOf) {
    this.choices = choices;
    const rows = document.createDocumentFragment();
    for (const [at, choice] of choices.entries()) {
      const row = rows.appendChild(rowOf(choice));
      row.setAttribute("role", "option");
      row.id = `${this.list.id}-${at}`;
    }
    this.list.replaceChildren(rows);
    this.list.hidden = !choices.length;
    this.pointAt(choices.length && onOneLine(this.query.value) ? 0 : -1);
  }

  /**
   * @param {number} step
   * @param {boolean} goesRound
   */
  step(step, goesRound) {
    const count = this.choices.length;
    const next = this.#current + step;
    if (count) this.pointAt(goesRound ? (next + count) % count : Math.max(0, Math.min(next, count - 1)));
  }

  /** @param {number} index -1 for none. */
  pointAt(index) {
    this.list.querySelector(".current")?.classList.remove("current");
    this.#current = index;
    const row = this.list.children[index];
    row?.classList.add("current");
    row?.scrollIntoView({ block: "nearest" });
    if (row) this.query.setAttribute("aria-activedescendant", row.id);
    else this.query.removeAttribute("aria-activedescendant");
  }
}

/**
 * Returns those choices whose name or description has every word of the query: first one of that very name, then
 * those whose name starts so.
 * @template Choice
 * @param {Choice[]} choices
 * @param {string} wanted
 * @param {(choice: Choice) => { name: string, about: string }} describe In the same case as `wanted`.
 * @param {boolean} prefersNames Whether a match anywhere in a name comes before one in a description.
 */
export function matching(choices, wanted, describe, prefersNames) {
  const ranked = [];
  for (const choice of choices) {
    const { name, about } = describe(choice);
    if (wanted.split(" ").every((word) => `${name} ${about}`.includes(word))) {
      const tests = [name === wanted, name.startsWith(wanted), prefersNames && name.includes(wanted), true];
      ranked.push({ choice, rank: tests.indexOf(true) });
    }
  }
  return ranked.sort((a, b) => a.rank - b.rank).map(({ choice }) => choice);
}
