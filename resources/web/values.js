// Values as they are stored and as they are shown: options, sets of them, numbers, text and passages.

/** @import { Answer, Criterion, Option, Passage } from "./types.js" */
import { InputError } from "./errors.js";
import { nameKey, plural, quoted } from "./words.js";

/** Starts the code of a passage whose rater made the code up. */
export const PROPOSED = "proposed: ";
const NUMBER = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,3})?$/i;

/**
 * Returns the options that an answer holds: several, or the one that it is.
 * @param {Criterion} criterion
 * @param {Answer | undefined} answer
 */
export function chosenIn(criterion, answer) {
  if (!answer?.value) return [];
  const members = [JSON.parse(answer.value)].flat();
  return criterion.options.filter((option) => members.includes(JSON.parse(option.value)));
}

/** @param {Option[]} options In the rubric's order. */
export function valueOfSeveral(options) {
  return `[${options.map((option) => option.value).join(",")}]`;
}

/**
 * Returns the value of a typed number, which may have a decimal comma, or of free text.
 * @param {Criterion} criterion
 * @param {string} typed
 */
export function valueOfTyped(criterion, typed) {
  if (!criterion.range) return JSON.stringify(typed);
  const plain = typed.normalize("NFKC").replace("\u2212", "-");
  const number = NUMBER.test(plain) ? Number(plain.replace(",", ".")) : NaN;
  const value = criterion.range.values.find((each) => Number(each) === number);
  if (value === undefined) {
    const { name, range } = criterion;
    throw new InputError(`${quoted(typed)} is not on the scale of ${quoted(name)}, which is ${range.text}.`);
  }
  return value;
}

/**
 * Returns a number or free text as it stands in its field.
 * @param {Answer | undefined} answer
 */
export function textOf(answer) {
  return answer?.value ? String(JSON.parse(answer.value)) : "";
}

/**
 * Returns the words in which a person is shown an answer that settles its question.
 * @param {Criterion} criterion
 * @param {Answer} answer
 */
export function describe(criterion, answer) {
  if (answer.value === null) return "Not applicable";
  if (criterion.marksPassages) {
    const count = passagesIn(answer).length;
    return count ? plural(count, "passage") : "Nothing to mark";
  }
  const labels = chosenIn(criterion, answer).map((option) => option.label);
  if (labels.length) return labels.join(", ");
  if (criterion.allowsSeveral) return "None of these";
  return criterion.scale === "pair" ? "Tie" : textOf(answer); // A judge may tie where people are offered no tie.
}

/**
 * Returns the passages of an answer. Any other kind of answer has none.
 * @param {Answer | undefined} answer
 * @returns {Passage[]}
 */
export function passagesIn(answer) {
  return answer?.value?.startsWith("[{") ? JSON.parse(answer.value) : [];
}

/**
 * Returns a passage as it is stored, which also tells two passages apart.
 * @param {Passage} passage
 */
export function spelt({ turn, start, end, code, memo }) {
  return JSON.stringify({ turn, start, end, code, memo: memo || undefined });
}

/**
 * Says whether two passages are the same, apart from their memos.
 * @param {Passage} first
 * @param {Passage} second
 */
export function areAlike(first, second) {
  return spelt({ ...first, memo: "" }) === spelt({ ...second, memo: "" });
}

/**
 * @param {string} first
 * @param {string} second
 */
function compared(first, second) {
  if (first === second) return 0;
  return first < second ? -1 : 1;
}

/**
 * Returns the value that holds these passages: in reading order, and each once, with all of its memos.
 * @param {Passage[]} passages
 */
export function valueOfPassages(passages) {
  const sorted = [...passages].sort((a, b) => {
    const byPlace = a.turn - b.turn || a.start - b.start || a.end - b.end;
    return byPlace || compared(a.code, b.code) || compared(a.memo ?? "", b.memo ?? "");
  });
  /** @type {Passage[]} */
  const found = [];
  for (const passage of sorted) {
    const last = found.at(-1);
    if (last && areAlike(last, passage))
      last.memo = [...new Set([last.memo, passage.memo])].filter(Boolean).join(" / ");
    else found.push({ ...passage });
  }
  return `[${found.map(spelt).join(",")}]`;
}

/** @type {WeakMap<Criterion, Map<string, Criterion["codes"][number]>>} */
const spellings = new WeakMap();

/**
 * Returns the code that a passage's `code` means today, or nothing for a proposal that is still open.
 * @param {Criterion} criterion
 * @param {string} stored
 */
export function codeFor(criterion, stored) {
  let known = spellings.get(criterion);
  if (!known) {
    known = new Map(criterion.codes.map((code) => [nameKey(code.name), code]));
    for (const code of criterion.codes) {
      for (const name of [code.code, ...(code.formerly ?? [])]) known.set(nameKey(name), code);
    }
    spellings.set(criterion, known);
  }
  return known.get(nameKey(stored));
}

/**
 * Returns a passage with the value that its code has today.
 * @param {Criterion} criterion
 * @param {Passage} passage
 */
export function withCurrentCode(criterion, passage) {
  return { ...passage, code: codeFor(criterion, passage.code)?.code ?? passage.code };
}

/**
 * @param {Criterion} criterion
 * @param {string} stored
 */
export function nameOfCode(criterion, stored) {
  return codeFor(criterion, stored)?.name ?? `${stored.slice(PROPOSED.length)} (proposed)`;
}
