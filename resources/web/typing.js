// What is being typed, in the note or as an answer, on its way to the disk.

/** @import { Form } from "./form.js" */
/** @import { Session } from "./session.js" */
import { field, withKeys } from "./dom.js";
import { cleaned } from "./words.js";

export class Typing {
  note = field("Note", withKeys("Note", " (N)"));
  #session;
  #form;
  #noteShown = ""; // as the field has it, which is on one line
  #noteStored = "";

  /**
   * @param {Session} session
   * @param {Form} form
   */
  constructor(session, form) {
    this.#session = session;
    this.#form = form;
  }

  get #hasNote() {
    return cleaned(this.note.value) !== this.#noteShown;
  }

  /** Whether something has been typed that is not yet recorded. */
  get isUnderWay() {
    return this.#session.item !== null && (this.#hasNote || this.#form.input.isEdited);
  }

  /** Records what has been typed. */
  async commit() {
    const session = this.#session;
    if (!session.item) return;
    if (this.#hasNote) {
      await session.setNote(cleaned(this.note.value), this.#noteStored);
      this.display();
    }
    const { input } = this.#form;
    if (input.isEdited) {
      await session.change(() => input.typed());
      input.display();
    }
    await session.stash();
  }

  /** Puts what has been typed so far on the disk, without recording it. */
  async stash() {
    if (!this.#session.item) return;
    const { input } = this.#form;
    const answers = input.isEdited && input.criterion.canHoldWords ? input.typed() : undefined;
    await this.#session.stash(this.#hasNote ? cleaned(this.note.value) : undefined, answers);
  }

  display() {
    this.#noteStored = this.#session.remark.note;
    if (cleaned(this.note.value) !== this.#noteStored) this.note.value = this.#noteStored.replace(/[\r\n]+/g, " ");
    this.#noteShown = cleaned(this.note.value);
  }
}
