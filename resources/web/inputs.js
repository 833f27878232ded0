// The ways of answering a criterion, and which of them each scale uses.

/** @import { Criterion, Option } from "./types.js" */
/** @import { Desk } from "./input_base.js" */
/** @import { Key } from "./keyboard.js" */
import { choose, toggleTurn, withTyped } from "./answering.js";
import { ChoiceList, matching } from "./choice_list.js";
import { PRIVATE, box, element, field, keyCap, paragraph, press, say, span, withKeys } from "./dom.js";
import { Input, optionButton } from "./input_base.js";
import { Marking } from "./marking.js";
import { TypedField } from "./typed_field.js";
import { chosenIn, textOf } from "./values.js";
import { nameKey } from "./words.js";

const MOST_ABREAST = 4; // options, in the form under a pair

/** What the inputs of listed options share: an option's key chooses it. */
class Listed extends Input {
  /**
   * @override
   * @param {string} name
   */
  actionFor(name) {
    const option = this.criterion.options.find((each) => each.key === name);
    return option ? () => choose(this.session, option) : super.actionFor(name);
  }
}

/** A button for each option, each with its key. */
class Options extends Listed {
  #entries;

  /**
   * @param {Criterion} criterion
   * @param {Desk} desk
   */
  constructor(criterion, desk) {
    super(criterion, desk);
    this.#entries = criterion.options.map((option) => {
      const entry = optionButton(option, () => desk.perform(() => choose(this.session, option)));
      return { option, entry, you: entry.appendChild(span("pill")), judge: entry.appendChild(span("pill caution")) };
    });
    const isAbreast = this.session.packet.isSideBySide && criterion.options.length <= MOST_ABREAST;
    this.element.append(box(isAbreast ? "options abreast" : "options", ...this.#entries.map(({ entry }) => entry)));
    if (criterion.allowsSeveral) {
      this.offerNone();
      this.element.append(paragraph("small with-keys", "Choose all that apply, then press Enter."));
      this.element.append(paragraph("small by-touch", "Choose all that apply."));
    }
  }

  /** @override */
  display() {
    super.display();
    const { session, criterion } = this;
    const judged = session.judge?.answers.get(session.question.slots[0]);
    const own = chosenIn(criterion, session.answer);
    const theirs = chosenIn(criterion, judged);
    for (const { option, entry, you, judge } of this.#entries) {
      press(entry, own.includes(option));
      say(you, judged && own.includes(option) ? "You" : "");
      say(judge, session.judge && theirs.includes(option) ? session.judge.title : "");
    }
  }
}

/** The keys and the hint for marking turns in the excerpt. */
class TurnMarks extends Input {
  /**
   * @param {Criterion} criterion
   * @param {Desk} desk
   */
  constructor(criterion, desk) {
    super(criterion, desk);
    this.offerNone();
    const how = "Click turns or press their numbers, then Enter. Or point with J and K, and mark with M.";
    this.element.append(paragraph("small with-keys", how), paragraph("small by-touch", "Tap each turn that fits."));
  }

  /**
   * @override
   * @param {string} name
   */
  actionFor(name) {
    const turn = /^[1-9]$/.test(name) ? this.session.question.turns[Number(name) - 1] : undefined;
    return turn ? () => toggleTurn(this.session, turn) : super.actionFor(name);
  }
}

/** A list that typing narrows, for options too many to have a key each. */
class TypeAhead extends Listed {
  /** @type {ChoiceList<Option>} */
  #choices = new ChoiceList("Find an option", withKeys("Type to find", ", then Enter (/)"), (option) =>
    this.#take(option),
  );

  /**
   * @param {Criterion} criterion
   * @param {Desk} desk
   */
  constructor(criterion, desk) {
    super(criterion, desk);
    this.editor = this.#choices.query;
    this.editor.addEventListener("input", () => this.#narrow());
    this.#choices.list.setAttribute("aria-multiselectable", String(criterion.allowsSeveral));
    this.element.append(this.editor, this.#choices.list);
    if (criterion.allowsSeveral) this.offerNone();
  }

  /** @override */
  reset() {
    this.#choices.query.value = "";
    this.#narrow();
  }

  /** @override */
  display() {
    super.display();
    const chosen = chosenIn(this.criterion, this.session.answer);
    for (const [at, option] of this.#choices.choices.entries()) {
      this.#choices.list.children[at].setAttribute("aria-selected", String(chosen.includes(option)));
    }
  }

  /**
   * @override
   * @param {Key} key
   */
  takeKey(key) {
    const { query, current } = this.#choices;
    if (document.activeElement !== query) return false;
    if (!query.value) {
      if (key.text !== "0" || key.isRepeat || !this.none) return false;
      this.none.click();
    } else if (key.name === "Up" || key.name === "Down") {
      this.#choices.step(key.name === "Down" ? 1 : -1, true);
    } else if (key.name === "Enter") {
      if (current) this.#take(current);
    } else {
      return false;
    }
    return true;
  }

  /** @param {Option} option */
  #take(option) {
    if (this.#choices.query.value) this.reset();
    this.desk.perform(() => choose(this.session, option));
  }

  #narrow() {
    /** @param {Option} option */
    const described = (option) => ({ name: nameKey(option.label), about: nameKey(option.anchor) });
    const found = matching(this.criterion.options, nameKey(this.#choices.query.value), described, false);
    this.#choices.show(found, ({ label, anchor, key }) => {
      return box("choice ticked", span("", anchor ? `${label} – ${anchor}` : label), Boolean(key) && keyCap(key));
    });
    this.display();
  }
}

/** What the inputs that are typed in share. */
class Typed extends Input {
  #field;

  /**
   * @param {Criterion} criterion
   * @param {Desk} desk
   * @param {HTMLInputElement | HTMLTextAreaElement} editor
   */
  constructor(criterion, desk, editor) {
    super(criterion, desk);
    this.#field = new TypedField(editor);
    this.editor = this.element.appendChild(editor);
  }

  /** @override */
  reset() {
    this.#field.accept();
  }

  /** @override */
  display() {
    this.#field.show(textOf(this.session.answer));
  }

  /** @override */
  get edited() {
    return this.#field.isEdited ? this.#field : null;
  }

  /**
   * @override
   * @param {string} text
   */
  answerWith(text) {
    return withTyped(this.session, text);
  }
}

/** A field and a slider, for a range. */
class NumberField extends Typed {
  #values = this.criterion.range?.values ?? [];
  #slider = element("input", { type: "range", max: String(this.#values.length - 1), tabindex: "-1" });

  /**
   * @param {Criterion} criterion
   * @param {Desk} desk
   */
  constructor(criterion, desk) {
    const editor = field(criterion.question, withKeys(criterion.range?.text ?? "", ", then Enter (/)"));
    super(criterion, desk, editor);
    if (Number(this.#values[0]) >= 0) editor.inputMode = "decimal"; // A phone's number pad may have no minus.
    this.#slider.setAttribute("aria-label", criterion.question);
    const follow = () => (editor.value = String(Number(this.#values[this.#slider.valueAsNumber])));
    this.#slider.addEventListener("input", follow);
    this.#slider.addEventListener("click", () => {
      follow(); // also where the handle already was, which is no input
      desk.perform(() => {});
    });
    this.#slider.addEventListener("change", () => desk.perform(() => {}));
    this.element.append(this.#slider);
  }

  /** @override */
  display() {
    super.display();
    if (document.activeElement === this.editor && !this.edited) this.editor?.select();
    this.#slider.valueAsNumber = Math.max(0, this.#values.indexOf(this.session.answer?.value ?? ""));
    this.#slider.setAttribute("aria-valuetext", this.editor?.value || "No answer");
  }
}

/** A box to write in. */
class FreeText extends Typed {
  /**
   * @param {Criterion} criterion
   * @param {Desk} desk
   */
  constructor(criterion, desk) {
    const placeholder = withKeys(criterion.isOptional ? "Optional. " : "", "Shift+Enter starts a new line.");
    super(
      criterion,
      desk,
      element("textarea", { "aria-label": criterion.question, placeholder, rows: "4", ...PRIVATE }),
    );
  }
}

/** @param {Criterion} criterion */
function listed(criterion) {
  return criterion.options.every((option) => option.key) ? Options : TypeAhead;
}

/**
 * For each scale, what chooses the input of a criterion on it.
 * @type {Record<string, (criterion: Criterion) => typeof Input>}
 */
const INPUTS = {
  binary: (criterion) => (criterion.marksTurns ? TurnMarks : listed(criterion)),
  nominal: listed,
  ordinal: listed,
  interval: (criterion) => (criterion.range ? NumberField : listed(criterion)),
  "multi-select": listed,
  text: () => FreeText,
  pair: listed,
  passages: () => Marking,
};

/**
 * Builds the input with which a criterion is answered.
 * @param {Criterion} criterion
 * @param {Desk} desk
 */
export function inputFor(criterion, desk) {
  const Chosen = INPUTS[criterion.scale](criterion);
  return new Chosen(criterion, desk);
}
