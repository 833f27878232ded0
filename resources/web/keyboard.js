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
const LEFT_TO_THE_BROWSER = /^(Tab|Shift|Dead|Process|Unidentified|F\d+|Ctrl\+(?!(Z|L|S|Up|Down)$).*|Alt\+.*)$/;
/** @type {Record<string, string>} */
const EDITS = { Backspace: "delete", Delete: "forwardDelete", Enter: "insertLineBreak" };
/** @type {Record<string, [string, string]>} */
const CARET = {
  Left: ["left", "character"],
  Right: ["right", "character"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};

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

/** @typedef {() => Promise<void>} Task It must not throw. */

/**
 * Runs the screen's tasks one at a time. While one is waiting for the disk, keys and clicks wait too, in the order in
 * which they came: what a key means depends on the question that the task will open, and "s" may be a skip or the start
 * of an answer.
 */
export class Keyboard {
  /** @type {(Task | Key)[]} */
  #waiting = [];
  #take;
  isBusy = false;

  /** @param {(key: Key) => boolean} take Acts on a key, and says whether it did. */
  constructor(take) {
    this.#take = take;
    document.addEventListener("keydown", (event) => this.#pressed(event));
  }

  /** @param {Task} task */
  async run(task) {
    this.#waiting.push(task);
    if (this.isBusy) return;
    this.#showBusy(true);
    for (let next = this.#waiting.shift(); next; next = this.#waiting.shift()) {
      if (typeof next === "function") {
        await next();
      } else {
        const later = this.#waiting.splice(0); // The tasks that this key starts go before them.
        this.#replay(next);
        this.#waiting.push(...later);
      }
    }
    this.#showBusy(false);
  }

  /** Forgets the keys and clicks that are waiting. They were meant for a screen that has not come. */
  dropWaiting() {
    this.#waiting = [];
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
      if (!key.isRepeat) this.#waiting.push(key);
      event.preventDefault();
    } else if (this.#take(key)) {
      event.preventDefault();
    }
  }

  /** @param {Key} key */
  #replay(key) {
    if (document.querySelector("dialog[open]") || this.#take(key) || !takesTyping(document.activeElement)) return;
    if (key.name in EDITS) document.execCommand(EDITS[key.name]);
    else if (key.name in CARET) getSelection()?.modify(key.isShifted ? "extend" : "move", ...CARET[key.name]);
    else if (key.text) document.execCommand("insertText", false, key.text);
  }
}
