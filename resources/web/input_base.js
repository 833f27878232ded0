// What every way of answering a criterion has.

/** @import { Action, Answers, Criterion, Perform } from "./types.js" */
/** @import { Key } from "./keyboard.js" */
/** @import { Reader } from "./reader.js" */
/** @import { Session } from "./session.js" */
/** @import { TypedField } from "./typed_field.js" */
import { noneOfThese } from "./answering.js";
import { box, button, enterAtEnd, keyCap, paragraph, press, span } from "./dom.js";

/**
 * What the screen lends to its parts.
 * @typedef {object} Desk
 * @property {Session} session
 * @property {Reader} reader
 * @property {Perform} perform
 * @property {() => void} leaveField Gives the keys back to rating.
 * @property {(text: string) => void} announce Tells a screen reader.
 */

/**
 * @param {{ key: string, label: string, anchor?: string }} option
 * @param {() => void} clicked
 */
export function optionButton({ key, label, anchor }, clicked) {
  const words = box("option-words", span("label", label), " ", Boolean(anchor) && span("anchor", anchor));
  return button("option", clicked, Boolean(key) && keyCap(key), " ", words);
}

export class Input {
  /** @type {HTMLInputElement | HTMLTextAreaElement | null} It takes the keyboard when the criterion is reached. */
  editor = null;
  /** @type {HTMLButtonElement | null} */
  none = null;

  /**
   * @param {Criterion} criterion
   * @param {Desk} desk
   */
  constructor(criterion, desk) {
    this.criterion = criterion;
    this.desk = desk;
    this.session = desk.session;
    this.element = box("input", Boolean(criterion.help) && paragraph("small", criterion.help));
  }

  /** Adds the button for answering that nothing applies. */
  offerNone(label = "None of these") {
    this.none = optionButton({ key: "0", label }, () => this.desk.perform(() => noneOfThese(this.session)));
    this.element.append(this.none);
  }

  /** Shows the session's answer to the current question. */
  display() {
    const { session } = this;
    const isEmpty = session.answer?.value === (this.criterion.marksTurns ? "0" : "[]");
    if (this.none) press(this.none, isEmpty && !session.markedTurns(session.question).length);
  }

  /** Gives the keyboard to its field, if it has one. What is typed adds to a text, and replaces anything shorter. */
  enter() {
    if (this.editor instanceof HTMLTextAreaElement) {
      enterAtEnd(this.editor);
    } else {
      this.editor?.focus();
      this.editor?.select();
    }
  }

  /** Drops whatever is left from the last time that the criterion was open. */
  reset() {}

  /**
   * Returns what a key does in this input, if anything.
   * @param {string} name
   * @returns {Action | undefined}
   */
  actionFor(name) {
    return this.none && name === "0" ? () => noneOfThese(this.session) : undefined;
  }

  /**
   * Acts on a key before the screen does, even one that is held down. Returns whether it did.
   * @param {Key} _key
   */
  takeKey(_key) {
    return false;
  }

  /**
   * The field in which something has been typed that is not yet the answer, if any.
   * @returns {TypedField | null}
   */
  get edited() {
    return null;
  }

  /**
   * Returns the answer with what has been typed in that field.
   * @param {string} _text
   * @returns {Answers}
   */
  answerWith(_text) {
    return new Map();
  }
}
