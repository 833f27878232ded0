// A rubric as a form: every question in view, and the current one open.

/** @import { Criterion, Question } from "./types.js" */
/** @import { Desk } from "./input_base.js" */
/** @import { Session } from "./session.js" */
import { agree, isAnswered } from "./answers.js";
import { box, button, element, paragraph, say, span } from "./dom.js";
import { inputFor } from "./inputs.js";
import { Marking } from "./marking.js";
import { describe } from "./values.js";
import { numbered, quoted, shortened } from "./words.js";

const LONGEST_REASON = 1200;
const DISPUTED = "You gave different answers here on two computers. Where one is blank, answer again to choose.";

/** What the form asks in one place. Where that is asked of each turn, the section holds several questions. */
class Section {
  status = span("status");
  judgeAnswer = paragraph("judge");
  judgeReason = paragraph("reason");

  /**
   * @param {Criterion} criterion
   * @param {string} facet
   * @param {string} place
   * @param {Desk} desk
   */
  constructor(criterion, facet, place, desk) {
    this.criterion = criterion;
    this.facet = facet;
    this.session = desk.session;
    this.asked = [criterion.question, facet].filter(Boolean).join("\n");
    const parts = [span("place", place), " ", this.status, " ", span("asked", this.asked)];
    this.heading = button("question", () => desk.perform(() => this.open()), ...parts);
    this.input = inputFor(criterion, desk);
    this.input.element.setAttribute("role", "group");
    this.input.element.setAttribute("aria-label", this.asked);
    this.element = box(
      "section",
      element("h2", {}, this.heading),
      this.input.element,
      this.judgeAnswer,
      this.judgeReason,
    );
  }

  /** @param {Question} question */
  holds(question) {
    return question.criterion === this.criterion && question.facet === this.facet;
  }

  open() {
    const first = this.session.questions.findIndex((question) => this.holds(question));
    if (first >= 0) this.session.moveCursor(first);
  }

  /** @param {boolean} isOpen */
  display(isOpen) {
    const questions = this.session.questions.filter((question) => this.holds(question));
    this.element.hidden = this.criterion.isConditional && !questions.length;
    this.heading.setAttribute("aria-expanded", String(isOpen));
    this.input.element.hidden = !isOpen;
    say(this.status, statusOf(questions, this.session));
    const [answer, reason] = judgeOn(questions, this.session, isOpen);
    say(this.judgeAnswer, answer);
    say(this.judgeReason, reason);
  }
}

export class Form {
  #session;
  /** @type {Section[]} */
  #sections = [];
  #dispute = paragraph("dispute");
  #footnote = paragraph("small");

  /** @param {Desk} desk */
  constructor(desk) {
    this.#session = desk.session;
    const { criteria } = desk.session.packet;
    const asked = criteria.flatMap((criterion) => criterion.facets.map((facet) => ({ criterion, facet })));
    const isNumbered = !criteria.some((criterion) => criterion.isConditional);
    for (const [at, { criterion, facet }] of asked.entries()) {
      const place = isNumbered ? `${at + 1} of ${asked.length}` : criterion.label;
      this.#sections.push(new Section(criterion, facet, place, desk));
    }
    this.element = box("questions", this.#dispute, ...this.#sections.map((section) => section.element), this.#footnote);
  }

  /** The input of the current question. */
  get input() {
    return this.#sectionOf(this.#session.question).input;
  }

  /** The current question and its options, for a screen reader. */
  get spoken() {
    const { asked, criterion } = this.#sectionOf(this.#session.question);
    const options = criterion.options.filter((option) => option.key && !criterion.marksTurns);
    return [asked, ...options.map((option) => `${option.key}: ${option.label}.`)].join(" ");
  }

  /** Opens the first question that marks passages, unless one is open. Returns its input, if the item has any. */
  openMarking() {
    const { questions } = this.#session;
    const first = questions.find((question) => question.criterion.marksPassages);
    if (first && !(this.input instanceof Marking)) this.#sectionOf(first).open();
    return this.input instanceof Marking ? this.input : null;
  }

  /** @param {boolean} hasMoved Whether the rater has come to another question or item. */
  display(hasMoved) {
    const session = this.#session;
    const current = this.#sectionOf(session.question);
    for (const section of this.#sections) section.display(section === current);
    say(this.#dispute, session.item && session.work.isDisputed(session.item) ? DISPUTED : "");
    say(this.#footnote, aboutJudge(session));
    if (hasMoved) current.input.reset();
    current.input.display();
    const coded = [session.question, ...session.questions].find((question) => question.criterion.marksPassages);
    const marking = coded && this.#sectionOf(coded).input;
    if (coded && marking instanceof Marking) marking.showInText(coded);
  }

  /** Scrolls to the current question: to all of it if that fits, and otherwise to its heading. */
  bringIntoView() {
    const { element: section, heading } = this.#sectionOf(this.#session.question);
    section.scrollIntoView({ block: "nearest" });
    heading.scrollIntoView({ block: "nearest" });
  }

  /** Scrolls to what is said of a practice item's answers, which follows the questions. */
  showExplanation() {
    this.#footnote.scrollIntoView({ block: "nearest" });
  }

  /** @param {Question} question */
  #sectionOf(question) {
    return /** @type {Section} */ (this.#sections.find((section) => section.holds(question)));
  }
}

/**
 * Returns what a section's heading says of the answers to its questions.
 * @param {Question[]} questions
 * @param {Session} session
 */
function statusOf(questions, session) {
  if (!questions.length) return "No such turns here";
  const count = questions.filter((question) => isAnswered(question, session.answers)).length;
  if (questions.length > 1) {
    return `${count === questions.length ? "✓ " : ""}${count} of ${questions.length} turns answered`;
  }
  const [question] = questions;
  const answer = session.answers.get(question.slots[0]);
  if (!count || !answer) return "";
  if (question.criterion.marksTurns && answer.value !== null) {
    const numbers = session.markedTurns(question).map((turn) => question.turns.indexOf(turn) + 1);
    return numbers.length ? `✓ ${numbered("Turn", numbers)} marked` : "✓ None of these";
  }
  return `✓ ${shortened(describe(question.criterion, answer))}`;
}

/**
 * Returns the judge's answer to one section, and its reasons. Of many turns, a closed section explains only those that
 * differ.
 * @param {Question[]} questions
 * @param {Session} session
 * @param {boolean} isOpen
 */
function judgeOn(questions, { judge, answers }, isOpen) {
  const given = [];
  for (const [at, slot] of questions.flatMap((question) => question.slots).entries()) {
    const answer = judge?.answers.get(slot);
    const isCompared = answers.has(slot);
    if (answer)
      given.push({ number: at + 1, answer, isCompared, differs: isCompared && !agree(answer, answers.get(slot)) });
  }
  if (!judge || !given.length) return ["", ""];
  const { criterion, turns } = questions[0];
  let said = describe(criterion, given[0].answer);
  let reasons = [given[0].answer.note];
  if (turns.length) {
    said = "see each turn";
    if (criterion.marksTurns) {
      const marked = given.filter(({ answer }) => answer.value === "1").map(({ number }) => number);
      said = marked.length ? numbered("turn", marked) : "none of these";
    }
    const explained = given.filter(({ differs }) => isOpen || differs);
    reasons = explained.map(({ number, answer }) => `${number}. ${describe(criterion, answer)}. ${answer.note}`);
  }
  let text = `${judge.title}: ${shortened(said, LONGEST_REASON)}`;
  if (given.some(({ isCompared }) => isCompared)) {
    text += given.some(({ differs }) => differs) ? " · differs from you" : " · same as you";
  }
  return [text, reasons.map((reason) => shortened(reason, LONGEST_REASON)).join("\n")];
}

/** @param {Session} session */
function aboutJudge({ judge, judgeIsDue, item, packet }) {
  if (!judge) return judgeIsDue && !item?.isPractice ? "No judge has scored this item." : "";
  if (item?.isPractice) return `${judge.explanation ? `Why: ${judge.explanation}\n` : ""}Practice does not count.`;
  const who = `The judge is ${quoted(judge.name)}.`;
  if (packet.policy === "from-start") return `${who} It can be wrong: give your own answer.`;
  return `${who} Only a blind answer counts for agreement; a change now is kept separately.`;
}
