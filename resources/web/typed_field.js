// A field that shows stored words, and knows whether they have been changed.

import { cleaned } from "./words.js";

export class TypedField {
  #shown = ""; // as the field has it, which may change its line ends

  /** @param {HTMLInputElement | HTMLTextAreaElement} editor */
  constructor(editor) {
    this.editor = editor;
  }

  get text() {
    return cleaned(this.editor.value);
  }

  get isEdited() {
    return this.text !== this.#shown;
  }

  /**
   * Takes a text as dealt with. By default that is whatever the field holds, which the next `show` then replaces.
   * @param {string} text
   */
  accept(text = this.text) {
    this.#shown = text;
  }

  /**
   * Shows what is stored, unless more has come in meanwhile. A phone's keyboard and a paste cannot be made to wait.
   * @param {string} stored
   */
  show(stored) {
    if (this.isEdited) return;
    if (this.text !== stored) this.editor.value = stored;
    this.accept();
  }
}
