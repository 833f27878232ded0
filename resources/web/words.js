// Putting counts and lists into words, as the window does.

const FIGURES = new Intl.NumberFormat("en");

// eslint-disable-next-line no-control-regex
const SEPARATORS = /[\x1c-\x1f\x85]/g;

/** @param {number} count */
export function figure(count) {
  return FIGURES.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Writes "turn 3", or "turns 1, 2 and 4".
 * @param {string} noun
 * @param {number[]} numbers
 */
export function numbered(noun, numbers) {
  if (numbers.length === 1) return `${noun} ${numbers[0]}`;
  return `${noun}s ${numbers.slice(0, -1).join(", ")} and ${numbers.at(-1)}`;
}

/** @param {string} text */
export function onOneLine(text) {
  return cleaned(text).replace(/\s+/g, " ");
}

/** @param {string} text */
export function shortened(text, limit = 60) {
  const characters = [...onOneLine(text.slice(0, limit * 4))];
  if (characters.length <= limit) return characters.join("");
  return `${characters.slice(0, limit - 1).join("")}…`;
}

/** @param {string} text */
export function quoted(text) {
  return `“${shortened(text)}”`;
}

/**
 * Returns what names are compared by. Those that differ only in case or spacing are the same name.
 * @param {string} name
 */
export function nameKey(name) {
  // This folds case as Python does, in which a dotless i is a letter of its own.
  return onOneLine(name)
    .normalize("NFC")
    .replace(/[^ı]+/g, (part) => part.toLowerCase().toUpperCase());
}

/**
 * Returns what was typed as it is stored. Half of a surrogate pair is no text, and the merge would refuse it.
 * Five control characters are spaces to the merge, though not to JavaScript.
 * @param {string} typed
 */
export function cleaned(typed) {
  return typed
    .replace(/\p{Surrogate}/gu, "\ufffd")
    .replace(SEPARATORS, " ")
    .trim();
}

/** @param {number} seconds */
export function timeLeft(seconds) {
  const minutes = Math.round(seconds / 60);
  if (minutes < 1) return "under a minute left";
  return minutes < 100 ? `about ${minutes} min left` : `about ${figure(Math.round(minutes / 60))} hours left`;
}
