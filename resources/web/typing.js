// What is being typed, in the note or as an answer, on its way to the disk.

/** @import { Form } from "./form.js" */
/** @import { Session } from "./session.js" */
import { field, withKeys } from "./dom.js";
import { TypedField } from "./typed_field.js";

export class Typing {
  note = field("Note", withKeys("Note", " (N)"));
  #note = new TypedField(this.note);
  #noteStored = "";
  #session;
  #form;

  /**
   * @param {Session} session
   * @param {Form} form
   */
  constructor(session, form) {
    this.#session = session;
    this.#form = form;
  }

  /** Whether something has been typed that is not yet recorded. */
  get isUnderWay() {
    return this.#session.item !== null && (this.#note.isEdited || this.#form.input.edited !== null);
  }

  /** Records what has been typed, and whatever is added while that is on its way. */
  async commit() {
    const session = this.#session;
    if (!session.item) return;
    while (this.#note.isEdited) {
      const { text } = this.#note;
      await session.setNote(text, this.#noteStored);
      this.#note.accept(text);
      this.#noteStored = text;
      this.display(false);
    }
    const { input } = this.#form;
    while (input.edited) {
      const { edited } = input;
      const { text } = edited;
      await session.change(() => input.answerWith(text));
      edited.accept(text);
      input.display();
    }
    await session.stash();
  }

  /** Puts what has been typed so far on the disk, without recording it. An emptied field is only about to be filled. */
  async stash() {
    if (!this.#session.item) return;
    const { input } = this.#form;
    const text = input.criterion.canHoldWords && input.edited?.text;
    const note = this.#note.isEdited ? this.#note.text : undefined;
    await this.#session.stash(note, text ? input.answerWith(text) : undefined);
  }

  /** @param {boolean} isNewItem */
  display(isNewItem) {
    if (isNewItem) this.#note.accept();
    if (this.#note.isEdited) return;
    this.#noteStored = this.#session.remark.note;
    this.#note.show(this.#noteStored.replace(/[\r\n]+/g, " "));
  }
}
