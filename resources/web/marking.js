// Marking passages: selecting words in the item, giving them a code, and changing that.

/** @import { Action, Code, Criterion, Passage, Place, Question } from "./types.js" */
/** @import { Desk } from "./input_base.js" */
/** @import { Key } from "./keyboard.js" */
/** @import { Stretch } from "./turn_view.js" */
import { withPassages } from "./answering.js";
import { ChoiceList, matching } from "./choice_list.js";
import { box, button, element, field, keyCap, paragraph, span, withKeys } from "./dom.js";
import { InputError } from "./errors.js";
import { Input } from "./input_base.js";
import { WordSelection, order } from "./selection.js";
import { TypedField } from "./typed_field.js";
import { PROPOSED, areAlike, codeFor, nameOfCode, passagesIn, spelt, withCurrentCode } from "./values.js";
import { nameKey, onOneLine, quoted } from "./words.js";

const FIND = withKeys("Find or propose a code", " (/)");
const WITH_KEYS =
  "Drag over words, or press J for a sentence and Shift+→ for more. Then press a code's key. " +
  "P goes to a passage, and F1 lists the keys.";
const BY_TOUCH = "Tap the first word of a passage, then its last word, then a code.";
/** @type {Record<string, number>} */
const ARROWS = { Left: -1, Right: 1, Up: -1, Down: 1, "Ctrl+Up": -1, "Ctrl+Down": 1, "Alt+Up": -1, "Alt+Down": 1 };
/** @type {Record<string, number>} */
const SENTENCE_KEYS = { J: 1, K: -1 };

/** @param {Passage} passage */
function startOf({ turn, start }) {
  return { turn, offset: start };
}

/** @param {Code} code */
function rowOf({ name, about, key, colour, isChild, examples = [] }) {
  const words = box("code-words", span("label", name), " ", span("anchor", about));
  const row = box(isChild ? "choice code child" : "choice code", key ? keyCap(key) : element("i"), " ", words);
  row.title = [name, about, ...examples.map((example) => `“${example}”`)].filter(Boolean).join("\n");
  if (colour) row.style.setProperty("--code", colour);
  return row;
}

export class Marking extends Input {
  #selection = new WordSelection([], {});
  /** @type {Passage | null} */
  #picked = null;
  #isRecoding = false;
  /** @type {string[]} Those of the rater's own in submitted items. */
  #proposedBefore = [];
  /** @type {string[]} */
  #proposed = [];
  /** @type {ChoiceList<Code>} */
  #codes = new ChoiceList("Find a code", FIND, ({ code }) => this.#take(code));
  #memo = field("Memo", withKeys("Memo", " (M)"));
  #typed = new TypedField(this.#memo);
  /** @type {Passage | undefined} The one whose memo is in the field. */
  #memoOf;
  #about = paragraph("about-passage");
  #how = box("", paragraph("small with-keys", WITH_KEYS), paragraph("small by-touch", BY_TOUCH));
  #tools;

  /**
   * @param {Criterion} criterion
   * @param {Desk} desk
   */
  constructor(criterion, desk) {
    super(criterion, desk);
    const { query, list } = this.#codes;
    query.addEventListener("input", () => this.#narrow());
    query.addEventListener("blur", () => query.value || this.#stopFinding());
    const buttons = box(
      "tools",
      button("link", () => desk.perform(() => this.#adjust()), "Adjust", span("with-keys", " (A)")),
      button("link", () => desk.perform(() => this.#askForAnotherCode()), "Recode", span("with-keys", " (R)")),
      button("link", () => desk.perform(() => this.#remove()), "Remove"),
    );
    this.#tools = box("passage-tools", this.#about, this.#memo, buttons);
    this.element.append(query, list, this.#tools, this.#how);
    this.offerNone("Nothing to mark");
    this.#narrow();
  }

  get #passages() {
    return passagesIn(this.session.answer);
  }

  /** The passage that Adjust, Recode, Remove and the memo are about. */
  get #current() {
    const picked = this.#picked;
    return picked ? this.#passages.find((each) => areAlike(each, picked)) : undefined;
  }

  /** The words that are selected. */
  get selectedText() {
    return this.#selection
      .passages("")
      .map((passage) => this.#wordsOf(passage))
      .join("\n");
  }

  /** @param {Passage} passage */
  #wordsOf({ turn, start, end }) {
    return [...this.desk.reader.turns[turn - 1].turn.text].slice(start, end).join("");
  }

  // Showing

  /** @override */
  reset() {
    const { session } = this;
    this.#selection = new WordSelection(session.question.codable, session.item?.words ?? {});
    this.#picked = null;
    this.#proposedBefore = [];
    for (const { slot, answer } of session.work.ratings) {
      if (answer.value?.includes(PROPOSED) && JSON.parse(slot)[0] === this.criterion.name) {
        this.#proposedBefore.push(...passagesIn(answer).map((passage) => passage.code));
      }
    }
    this.#stopFinding();
  }

  /** @override */
  display() {
    super.display();
    const used = new Set([...this.#proposedBefore, ...this.#passages.map((passage) => passage.code)]);
    const proposed = [...used].filter((code) => !codeFor(this.criterion, code)).sort();
    if (JSON.stringify(proposed) !== JSON.stringify(this.#proposed)) {
      this.#proposed = proposed;
      this.#narrow();
    }
    if (this.none) this.none.hidden = this.#passages.length > 0;
    this.#showCurrent();
  }

  /**
   * Shows the passages of an answer in the item, and a judge's if they are in view.
   * @param {Question} question
   */
  showInText(question) {
    const { session, criterion } = this;
    const isOpen = question === session.question;
    const current = isOpen ? this.#current : undefined;
    /** @type {Stretch[]} */
    const stretches = [];
    for (const passage of passagesIn(session.answers.get(question.slots[0]))) {
      const name = `${passage.memo ? "✎ " : ""}${nameOfCode(criterion, passage.code)}`;
      const isCurrent = current && areAlike(passage, current);
      stretches.push({ passage, look: "own", name, colour: codeFor(criterion, passage.code)?.colour, isCurrent });
    }
    for (const passage of passagesIn(session.judge?.answers.get(question.slots[0]))) {
      const name = `${session.judge?.title}: ${nameOfCode(criterion, passage.code)}`;
      stretches.push({ passage, look: "others", name, colour: codeFor(criterion, passage.code)?.colour });
    }
    for (const passage of isOpen ? this.#selection.passages("") : []) stretches.push({ passage, look: "selected" });
    this.desk.reader.showStretches(stretches, (passage) => {
      if (question === session.question) this.desk.perform(() => this.#pick(passage));
    });
  }

  #showCurrent() {
    const current = this.#current;
    this.#tools.hidden = !current;
    this.#how.hidden = Boolean(current);
    if (!current || !this.#memoOf || !areAlike(current, this.#memoOf)) this.#typed.accept();
    this.#memoOf = current;
    this.#typed.show(current?.memo ?? "");
    if (current)
      this.#about.textContent = `${nameOfCode(this.criterion, current.code)}: ${quoted(this.#wordsOf(current))}`;
  }

  /** The current passage is let go once the selection has left it. */
  #selectionMoved() {
    const current = this.#current;
    /** @param {Passage} other */
    const overlaps = (other) => current?.turn === other.turn && current.start < other.end && other.start < current.end;
    if (!this.#selection.passages("").some(overlaps)) this.#picked = null;
    this.desk.announce(this.#selection.isEmpty ? "Nothing is selected." : `Selected: ${this.selectedText}`);
  }

  #narrow() {
    const own = this.#proposed.map((code) => ({ code, name: code.slice(PROPOSED.length), about: "Proposed by you" }));
    /** @type {Code[]} */
    let found = [...this.criterion.codes, ...own];
    const typed = onOneLine(this.#codes.query.value);
    if (typed) {
      const isNew = found.every((code) => nameKey(code.name) !== nameKey(typed));
      found = matching(
        found,
        nameKey(typed),
        ({ name, about }) => ({ name: nameKey(name), about: nameKey(about) }),
        true,
      );
      if (isNew)
        found.push({
          code: PROPOSED + typed,
          name: `Propose ${quoted(typed)}`,
          about: "A new code, for the lead to accept",
        });
    }
    this.#codes.show(found, rowOf);
  }

  // The memo is typed as part of the answer, so that it is saved and recovered as any typed answer is.

  /** @override */
  get edited() {
    return this.#current && this.#typed.isEdited ? this.#typed : null;
  }

  /**
   * @override
   * @param {string} memo
   */
  answerWith(memo) {
    const current = this.#required();
    return withPassages(this.session, [current], [{ ...current, memo }]);
  }

  // Keys

  /**
   * @override
   * @param {Key} key
   */
  takeKey(key) {
    if (document.activeElement === this.#codes.query || document.activeElement === this.#memo) {
      return this.#takeInField(key);
    }
    if (this.#move(key)) {
      this.#selectionMoved();
      this.#showCurrent();
      this.showInText(this.session.question);
      if (!this.#selection.isEmpty) this.desk.reader.bringIntoView(this.#selection.focus);
    } else if (key.name === "P") {
      this.desk.perform(() => this.#goToPassage(key.isShifted ? -1 : 1));
    } else if ((key.name === "Delete" || key.name === "Backspace") && !key.isRepeat) {
      this.desk.perform(() => this.#remove());
    } else {
      return false;
    }
    return true;
  }

  /** @param {Key} key */
  #takeInField({ name }) {
    const isFinding = document.activeElement === this.#codes.query;
    const { current } = this.#codes;
    if (name === "Up" || name === "Down") {
      if (isFinding) this.#codes.step(ARROWS[name], false);
    } else if (name === "Enter" && isFinding && current) {
      this.#take(current.code);
    } else if (name === "Enter" || name === "Escape") {
      this.#stopFinding();
      this.desk.leaveField();
    } else {
      return false;
    }
    return true;
  }

  /**
   * Moves the selection, if the key does that. With none, the arrows go between questions and items.
   * @param {Key} key
   */
  #move({ name, text, isShifted }) {
    const selection = this.#selection;
    const go = isShifted ? selection.extend.bind(selection) : selection.move.bind(selection);
    const step = ARROWS[name] ?? 0;
    const isByTurn = step !== 0 && name.includes("+");
    if (selection.isEmpty) {
      if (!(name in SENTENCE_KEYS) && !(step && (isShifted || isByTurn))) return false;
      selection.begin(this.desk.reader.firstInView(), isByTurn ? "turn" : "sentence");
    } else if (name === "Left" || name === "Right") {
      go("word", this.desk.reader.turns[selection.focus.turn - 1].turn.direction === "rtl" ? -step : step);
    } else if (step || name in SENTENCE_KEYS) {
      go(isByTurn ? "turn" : "sentence", step || SENTENCE_KEYS[name]);
    } else if (text === "[" || text === "]") {
      selection.moveStart(text === "[" ? -1 : 1);
    } else if (name === "Escape") {
      selection.clear();
    } else {
      return false;
    }
    return true;
  }

  /**
   * @override
   * @param {string} name
   */
  actionFor(name) {
    const keyed = this.criterion.codes.find((code) => code.key === name);
    /** @type {Record<string, Action>} */
    const actions = {
      "/": () => this.#codes.query.focus(),
      A: () => this.#adjust(),
      R: () => this.#askForAnotherCode(),
      M: () => this.#required() && this.#memo.focus(),
    };
    return keyed ? () => this.#mark(keyed.code) : (actions[name] ?? super.actionFor(name));
  }

  // The pointer, whose actions are run by `perform`

  /**
   * Takes a drag or a click. A click on a passage goes to it, and another to the next that is there.
   * @param {Place} start
   * @param {Place} end
   */
  dragged(start, end) {
    const here = this.#passages.filter(
      (each) => each.turn === start.turn && each.start <= start.offset && start.offset < each.end,
    );
    const current = this.#current;
    if (order(start, end) === 0 && here.length) {
      const at = here.findIndex((each) => current && areAlike(each, current));
      this.#pick(here[(at + 1) % here.length], false);
    } else {
      this.#selection.cover(start, end);
      this.#selectionMoved();
    }
  }

  /**
   * Takes a tap. One selects a word, and the next stretches the selection to its own; one inside starts again.
   * @param {Place} place
   */
  tapped(place) {
    const selection = this.#selection;
    if (selection.isEmpty || this.#current) return this.dragged(place, place);
    const { start, end } = selection;
    if (order(place, start) < 0) selection.cover(place, end);
    else if (order(place, end) > 0) selection.cover(start, { ...place, offset: place.offset + 1 });
    else selection.clear();
    return this.#selectionMoved();
  }

  /**
   * Follows a selection that a finger is still holding, without setting the words again under it.
   * @param {Place} start
   * @param {Place} end
   */
  held(start, end) {
    this.#selection.cover(start, end);
  }

  // Changes, each of which is run by `perform`

  #stopFinding() {
    const { query } = this.#codes;
    this.#isRecoding = false;
    query.placeholder = FIND;
    if (query.value) {
      query.value = "";
      this.#narrow();
    }
    this.#codes.pointAt(-1);
  }

  /**
   * Gives the code that was chosen from the list.
   * @param {string} code
   */
  #take(code) {
    const isRecoding = this.#isRecoding;
    this.desk.perform(() => (isRecoding ? this.#recode(code) : this.#mark(code)));
    this.#stopFinding();
    this.desk.leaveField();
  }

  /** @param {Passage} passage */
  #pick(passage, scrolls = true) {
    this.#picked = passage;
    this.#selection.cover(startOf(passage), { turn: passage.turn, offset: passage.end });
    this.desk.announce(`${nameOfCode(this.criterion, passage.code)}: ${this.#wordsOf(passage)}`);
    if (scrolls) this.desk.reader.bringIntoView(startOf(passage));
  }

  /** @param {number} step */
  #goToPassage(step) {
    const passages = this.#passages;
    const current = this.#current;
    if (!passages.length) return;
    const here = this.#selection.isEmpty ? this.desk.reader.firstInView() : this.#selection.start;
    let at = passages.filter((each) => order(startOf(each), here) < 0).length + Math.min(step, 0);
    if (current) at = passages.findIndex((each) => areAlike(each, current)) + step;
    this.#pick(passages[(at + passages.length) % passages.length]);
  }

  /** @param {string} code */
  #selected(code) {
    const passages = this.#selection.passages(code);
    const words = this.criterion.role ? `the ${this.criterion.role}'s words` : "some words";
    if (!passages.length) throw new InputError(`Select ${words} first: drag, tap, or press J.`);
    return passages;
  }

  #required() {
    const current = this.#current;
    if (!current) throw new InputError("Go to a passage first: click it, or press P.");
    return current;
  }

  /**
   * @param {Passage[]} removed
   * @param {Passage[]} added
   */
  async #put(removed, added) {
    await this.session.change(() => withPassages(this.session, removed, added));
    this.#picked = withCurrentCode(this.criterion, added[added.length - 1]);
  }

  /** @param {string} code */
  #mark(code) {
    return this.#put([], this.#selected(code));
  }

  /** @param {string} code */
  #recode(code) {
    const current = this.#required();
    return this.#put([current], [{ ...current, code }]);
  }

  /** Moves the current passage onto the selected words. */
  #adjust() {
    const current = this.#required();
    const wanted = this.#selected(current.code).map((each) => ({ ...each, memo: current.memo }));
    if (wanted.length === 1 && spelt(wanted[0]) === spelt(current)) {
      throw new InputError("Select the words that it should have, and then adjust it.");
    }
    return this.#put([current], wanted);
  }

  #remove() {
    const current = this.#required();
    return this.session.change(() => withPassages(this.session, [current], []));
  }

  #askForAnotherCode() {
    this.#required();
    this.#isRecoding = true;
    this.#codes.query.placeholder = "Type its new code, or click one";
    this.#codes.query.focus();
  }
}
