// The rating screen. Every action is saved first, and only then shown.

/** @import { Action } from "./types.js" */
/** @import { Desk } from "./input_base.js" */
/** @import { Key } from "./keyboard.js" */
/** @import { Marking } from "./marking.js" */
/** @import { Sending } from "./sending.js" */
/** @import { Session } from "./session.js" */
import { Bars } from "./bars.js";
import { closing } from "./closing.js";
import { commandsOf } from "./commands.js";
import { box, button, element, isByTouch, openDialog, paragraph, takesTyping } from "./dom.js";
import { InputError, StorageError } from "./errors.js";
import { Form } from "./form.js";
import { showGuidelines } from "./help.js";
import { commandFor, editsField, worksInAnyField } from "./key_map.js";
import { Keyboard } from "./keyboard.js";
import { followPointer } from "./pointer.js";
import { Reader } from "./reader.js";
import { ReadingPositions } from "./reading_position.js";
import { AskedTurns } from "./turn_marks.js";
import { Typing } from "./typing.js";

const STASH_WITHIN = 700; // milliseconds after the first key that is not saved
const ANSWERS = ".option, .choice, .hint.submit, .hint.skip, .hint.not_applicable";

/** @typedef {{ item: string, cursor: number, hasJudge: boolean }} Shown */

export class Screen {
  #session;
  #sending;
  #reader;
  #form;
  #asked;
  #bars;
  #typing;
  #positions;
  #commands;
  #keyboard = new Keyboard((key) => this.#takeKey(key));
  #desk = box("desk");
  #closing = box("centred");
  #spoken = element("p", { class: "unseen", "aria-live": "polite" });
  #main;
  /** @type {Shown} */
  #shown = { item: "", cursor: -1, hasJudge: false };
  #isByTouch = isByTouch();
  #stashing = 0;
  /** @type {HTMLElement | null} What Enter does on the closing screen. */
  #firstOnClosing = null;

  /**
   * @param {Session} session
   * @param {Sending} sending
   */
  constructor(session, sending) {
    const { packet } = session;
    this.#session = session;
    this.#sending = sending;
    this.#reader = new Reader(packet);
    /** @type {Desk} */
    const desk = {
      session,
      reader: this.#reader,
      perform: (action) => this.#performHere(action),
      leaveField: () => this.#main.focus(),
      announce: (text) => (this.#spoken.textContent = text),
    };
    this.#form = new Form(desk);
    this.#asked = new AskedTurns(desk);
    this.#bars = new Bars(session, sending, (name) => this.#command(name));
    this.#typing = new Typing(session, this.#form);
    this.#positions = new ReadingPositions(packet.returned.packet.id);
    this.#commands = commandsOf({
      session,
      sending,
      form: this.#form,
      asked: this.#asked,
      positions: this.#positions,
      note: this.#typing.note,
      perform: (action) => this.#perform(action),
    });
    this.#desk.classList.toggle("side-by-side", packet.isSideBySide);
    this.#desk.classList.toggle(
      "coded",
      packet.criteria.some((criterion) => criterion.marksPassages),
    );
    this.#desk.classList.toggle(
      "about-turns",
      packet.criteria.some((criterion) => criterion.role),
    );
    this.#desk.append(this.#reader.element, box("card form", this.#form.element, this.#typing.note));
    this.#main = element("main", { tabindex: "-1" }, this.#desk, this.#closing, this.#spoken);
    followPointer(desk, this.#form, this.#asked, (action) => this.#inMarking(action));
    this.#watchTyping();
    this.#watchTheWindow();
    this.#watchThePointer();
  }

  /** Shows the first item, with the guidelines for a rater who has not begun. */
  begin(sentence = "") {
    const { packet, work } = this.#session;
    document.body.replaceChildren(this.#bars.header, this.#main, this.#bars.footer);
    this.#display();
    this.#bars.tell(sentence);
    this.#sending.begin((action) => this.#perform(action));
    if (!work.steps.length && !work.drafts.size) showGuidelines(packet);
  }

  // Actions

  /**
   * Saves what was typed, runs the action, and only then changes the screen.
   * @param {Action} action
   */
  #perform(action) {
    this.#keyboard.run(() => this.#carryOut(action));
  }

  /** @param {Action} action */
  async #carryOut(action) {
    const session = this.#session;
    const saves = session.saves;
    session.hasOverruled = false;
    try {
      await this.#typing.commit();
      const said = await action();
      this.#display();
      if (typeof said === "string") this.#bars.tell(said);
      else if (session.hasOverruled) this.#bars.tell("Saved in place of the answer from another tab.");
      else if (session.saves === saves || this.#typing.isUnderWay) this.#bars.tell("");
      else this.#bars.tell(session.work.log.isLasting ? "Saved" : "Kept until this page closes", "good");
    } catch (error) {
      this.#failed(error);
    }
  }

  /** Records what was being typed, if that is still needed when its turn comes. */
  #finishTyping() {
    if (!this.#typing.isUnderWay) return;
    this.#keyboard.run(async () => {
      if (this.#typing.isUnderWay) await this.#carryOut(() => {});
    });
  }

  /**
   * Performs an action on the question in view. If an earlier one opens another first, this was not meant for that.
   * @param {Action} action
   */
  #performHere(action) {
    const shown = this.#shown;
    this.#perform(() => (this.#isShowing(shown) ? action() : null));
  }

  /** @param {Shown} shown */
  #isShowing({ item, cursor, hasJudge }) {
    return this.#shown.item === item && this.#shown.cursor === cursor && this.#shown.hasJudge === hasJudge;
  }

  /** @param {(marking: Marking) => void} action */
  #inMarking(action) {
    this.#performHere(() => {
      const marking = this.#form.openMarking();
      this.#display(); // which readies the question, if it has only now been opened
      if (marking) action(marking);
    });
  }

  /** @param {unknown} error */
  #failed(error) {
    if (error instanceof InputError) {
      this.#bars.tell(error.message, "bad");
      return;
    }
    this.#keyboard.dropWaiting();
    this.#bars.tell("Not saved", "bad");
    if (!(error instanceof StorageError)) reportError(error);
    if (document.querySelector("dialog[open]")) return;
    const elsewhere = this.#sending.isByFile ? "load that file" : "open your link";
    const advice = `Try it again. If this goes on, choose Send back, and ${elsewhere} in another browser.`;
    const send = button("", () => this.#sending.sendBack((action) => this.#perform(action)), "Send back");
    const cause = error instanceof StorageError ? error.message : `This page has met a fault: ${error}`;
    openDialog("That was not saved", [paragraph("", cause), paragraph("", advice)], [send]);
  }

  /**
   * Runs the command of this name, if it applies.
   * @param {string} name
   */
  #command(name) {
    const { anywhere, onAnItem } = this.#commands;
    if (name in anywhere) this.#perform(anywhere[name]);
    else if (this.#session.item) this.#performHere(onAnItem[name]);
  }

  // Keys

  /** @param {Key} key */
  #takeKey(key) {
    const { name } = key;
    const target = document.activeElement;
    const hasItem = this.#session.item !== null;
    const isInNote = target === this.#typing.note;
    const isInAnswer = hasItem && target === this.#form.input.editor;
    const isTyped = takesTyping(target) && !worksInAnyField(key) && (!isInAnswer || editsField(key, target));
    if (name === "PageDown" || name === "PageUp" || (name === "Space" && !isTyped)) {
      this.#reader.scroll(name === "PageUp" || key.isShifted ? -1 : 1);
      return hasItem;
    }
    if (hasItem && !isInNote && this.#form.input.takeKey(key)) return true;
    if (name === "Escape" || (isInNote && name === "Enter")) {
      this.#main.focus(); // which saves what was typed
      return true;
    }
    if (isTyped) return false;
    const pressed = target instanceof HTMLButtonElement ? target : this.#firstOnClosing;
    if (name === "Enter" && pressed) {
      if (!key.isRepeat) pressed.click();
      return true;
    }
    const action = hasItem ? this.#form.input.actionFor(name) : undefined;
    const command = commandFor(key);
    // A key held down must not answer the next question, or the next item.
    if (action && !key.isRepeat) this.#perform(action);
    else if (command && !key.isRepeat) this.#command(command);
    return Boolean(action ?? command);
  }

  #watchTyping() {
    const stash = () => {
      this.#stashing = 0;
      if (!this.#keyboard.isBusy) this.#typing.stash().catch((error) => this.#failed(error));
      else this.#stashing = setTimeout(stash, STASH_WITHIN / 10);
    };
    this.#main.addEventListener("input", () => {
      this.#bars.tell("");
      if (!this.#stashing) this.#stashing = setTimeout(stash, STASH_WITHIN);
    });
    this.#main.addEventListener("focusout", (event) => {
      if (takesTyping(event.target) && !document.querySelector("dialog[open]")) this.#finishTyping();
    });
  }

  #watchTheWindow() {
    const { work } = this.#session;
    const refresh = () => {
      this.#keyboard.run(async () => {
        if (this.#typing.isUnderWay) return;
        const length = work.length;
        await this.#session.refresh().catch(() => {}); // The next answer meets the same error, and reports it.
        if (work.length > length) this.#display();
      });
    };
    addEventListener("focus", refresh);
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) refresh();
      else this.#finishTyping();
    });
    // A private window forgets its storage on closing, as do browsers that are set to, and a page cannot tell.
    addEventListener("beforeunload", (event) => {
      if (this.#sending.hasUnsent || this.#typing.isUnderWay || this.#keyboard.isBusy) event.preventDefault();
    });
  }

  #watchThePointer() {
    addEventListener("pointerdown", (event) => (this.#isByTouch = event.pointerType !== "mouse"), true);
    addEventListener("keydown", (event) => (this.#isByTouch &&= takesTyping(event.target)), true);
    // A button that is clicked does not keep the keyboard, or Enter would press it again instead of submitting.
    /** @param {MouseEvent} event */
    const letGo = (event) => {
      const isByPointer = event.detail > 0;
      if (isByPointer && document.activeElement?.matches(":is(button, [type=range]):not(dialog *)")) this.#main.focus();
    };
    addEventListener("click", letGo, true);
    // The second click of a double-click must not answer whatever the first has put under the pointer.
    let clickedOn = this.#shown;
    /** @param {MouseEvent} event */
    const once = (event) => {
      const isAnswer = event.target instanceof Element && event.target.closest(ANSWERS);
      if (event.detail < 2) clickedOn = this.#shown;
      else if (isAnswer && !this.#isShowing(clickedOn)) event.stopPropagation();
    };
    addEventListener("click", once, true);
    const keepPlace = () => this.#shown.item && this.#positions.keep(this.#shown.item, this.#reader.firstInView());
    this.#desk.addEventListener("scroll", keepPlace, true);
  }

  // Showing

  #display() {
    const session = this.#session;
    const { item, cursor } = session;
    const before = this.#shown;
    this.#shown = { item: item?.id ?? "", cursor, hasJudge: session.judge !== null };
    this.#bars.display();
    this.#desk.hidden = !item;
    this.#closing.hidden = Boolean(item);
    if (before.item && before.item !== item?.id && session.work.state(session.work.item(before.item)) === "done") {
      this.#positions.keep(before.item, null);
    }
    if (!item) {
      this.#showClosing();
      return;
    }
    this.#firstOnClosing = null;
    const isNewItem = item.id !== before.item;
    const hasMoved = isNewItem || cursor !== before.cursor;
    if (isNewItem) this.#reader.show(item);
    if (hasMoved) this.#asked.pointedAt = 0;
    this.#typing.display(isNewItem);
    this.#form.display(hasMoved);
    this.#asked.display();
    if (hasMoved) this.#arrive(isNewItem);
    if (item.isPractice && session.judge && !before.hasJudge && !isNewItem) this.#form.showExplanation();
  }

  /** @param {boolean} isNewItem */
  #arrive(isNewItem) {
    const { question } = this.#session;
    const { input } = this.#form;
    // On a phone, a field with the focus would bring the keyboard up over the item.
    const isBeginningNote = document.activeElement === this.#typing.note && this.#typing.isUnderWay;
    if (!isBeginningNote && input.editor && !this.#isByTouch) input.enter();
    else if (!isBeginningNote) this.#main.focus();
    this.#form.bringIntoView();
    if (isNewItem) this.#reader.toTheTop(); // On a phone, the form may be after the item.
    const place = isNewItem && this.#positions.of(this.#shown.item);
    const isAboutOneTurn = question.turns.length === 1;
    if (isAboutOneTurn) this.#reader.scrollTo(question.turns[0]);
    else if (place) this.#reader.readFrom(place);
    const turn = isAboutOneTurn ? `Turn ${this.#asked.numberOf(question.turns[0])}. ` : "";
    this.#spoken.textContent = `${isNewItem ? `Item ${this.#bars.where}. ` : ""}${turn}${this.#form.spoken}`;
  }

  #showClosing() {
    const session = this.#session;
    const { card, first } = closing(
      session,
      this.#sending,
      (name) => this.#command(name),
      (position) => this.#perform(() => session.goTo(position)),
    );
    this.#closing.replaceChildren(card);
    this.#firstOnClosing = first;
    first.focus();
    this.#spoken.textContent = card.firstChild?.textContent ?? "";
  }
}
