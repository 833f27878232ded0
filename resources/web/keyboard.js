// Keys by name, and in the order in which they were pressed.

import { takesTyping } from "./dom.js";

/**
 * @typedef {object} Key
 * @property {string} name As the window has it: "3", "F", "Enter", "Left", "Ctrl+Z".
 * @property {string} text What it types, if anything.
 * @property {boolean} isShifted
 * @property {boolean} isRepeat
 */

/** @type {Record<string, string>} */
const NAMES = { ArrowLeft: "Left", ArrowRight: "Right", ArrowUp: "Up", ArrowDown: "Down", " ": "Space" };
const LEFT_TO_THE_BROWSER = /^(Tab|Shift|Dead|Process|Unidentified|F\d+|Ctrl\+(?!(Z|L|Up|Down)$).*|Alt\+.*)$/;

/**
 * @param {KeyboardEvent} event
 * @returns {Key}
 */
function keyOf(event) {
  const { key = "", shiftKey, repeat } = event; // A browser's autofill sends events with no key.
  const isCharacter = [...key].length === 1;
  const isAltGr = event.getModifierState("AltGraph");
  let name = NAMES[key] ?? (isCharacter ? key.toUpperCase() : key);
  let text = isCharacter ? key : "";
  if ((event.ctrlKey || event.metaKey) && !isAltGr) {
    const isOtherScript = isCharacter && key > "\u024f" && event.code.startsWith("Key");
    name = `Ctrl+${isOtherScript ? event.code.slice(3) : name}`;
    text = "";
  } else if (event.altKey && !isAltGr && !"[]".includes(key)) {
    name = `Alt+${name}`;
    text = "";
  }
  return { name, text, isShifted: shiftKey, isRepeat: repeat };
}

/**
 * Runs the screen's tasks one at a time. While one is waiting for the disk, keys wait too: what a key means depends on
 * the question that the task will open, and "s" may be a skip or the start of an answer.
 */
export class Keyboard {
  /** @type {(() => Promise<void>)[]} */
  #tasks = [];
  /** @type {Key[]} */
  #keys = [];
  #take;
  isBusy = false;

  /** @param {(key: Key) => boolean} take Acts on a key, and says whether it did. */
  constructor(take) {
    this.#take = take;
    document.addEventListener("keydown", (event) => this.#pressed(event));
  }

  /** @param {() => Promise<void>} task It must not throw. */
  async run(task) {
    this.#tasks.push(task);
    if (this.isBusy) return;
    this.#showBusy(true);
    while (this.#tasks.length || this.#keys.length) {
      const next = this.#tasks.shift();
      if (next) await next();
      else this.#replay(/** @type {Key} */ (this.#keys.shift()));
    }
    this.#showBusy(false);
  }

  /** Forgets the keys that are waiting. They were meant for a screen that has not come. */
  dropWaiting() {
    this.#keys = [];
  }

  /** @param {boolean} isBusy */
  #showBusy(isBusy) {
    this.isBusy = isBusy;
    document.documentElement.toggleAttribute("data-saving", isBusy);
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    if (event.isComposing || event.defaultPrevented || document.querySelector("dialog[open]")) return;
    const key = keyOf(event);
    if (this.isBusy && !LEFT_TO_THE_BROWSER.test(key.name)) {
      if (!key.isRepeat) this.#keys.push(key);
      event.preventDefault();
    } else if (this.#take(key)) {
      event.preventDefault();
    }
  }

  /** @param {Key} key */
  #replay(key) {
    if (document.querySelector("dialog[open]") || this.#take(key) || !takesTyping(document.activeElement)) return;
    if (key.name === "Backspace") document.execCommand("delete");
    else if (key.name === "Enter") document.execCommand("insertLineBreak");
    else if (key.text) document.execCommand("insertText", false, key.text);
  }
}
