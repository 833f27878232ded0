// The words that a rater has selected, and how keys move them, as in `domain/passages/selection.py`.

/** @import { Passage, Place, Words } from "./types.js" */

/** @typedef {"word" | "sentence" | "turn"} Stride */

/**
 * Gives a negative number if the first place comes first.
 * @param {Place} first
 * @param {Place} second
 */
export function order(first, second) {
  return first.turn - second.turn || first.offset - second.offset;
}

/**
 * Counts the members at the start of a list that pass a test. None that passes may come after one that fails.
 * @param {number} length
 * @param {(index: number) => boolean} passes
 */
export function leading(length, passes) {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {number[]} sorted
 * @param {number} limit
 */
function countBelow(sorted, limit) {
  return leading(sorted.length, (at) => sorted[at] < limit);
}

/** Runs from an anchor to a focus, which is the end that moves. Both are numbers of words, through all the turns. */
export class WordSelection {
  /** @type {Place[]} */
  #starts = [];
  /** @type {Place[]} */
  #ends = [];
  /** @type {Record<Stride, number[]>} */
  #firsts = { word: [], sentence: [], turn: [] };
  #anchor = -1;
  #focus = -1;

  /**
   * @param {number[]} codable
   * @param {Record<number, Words>} words
   */
  constructor(codable, words) {
    for (const turn of codable) {
      const { starts, ends, sentences } = words[turn];
      const before = this.#starts.length;
      if (starts.length) this.#firsts.turn.push(before);
      for (const word of sentences) this.#firsts.sentence.push(before + word);
      for (const [word, offset] of starts.entries()) {
        this.#firsts.word.push(before + word);
        this.#starts.push({ turn, offset });
        this.#ends.push({ turn, offset: ends[word] });
      }
    }
  }

  get isEmpty() {
    return this.#anchor < 0;
  }

  get start() {
    return this.#starts[this.#first];
  }

  get end() {
    return this.#ends[this.#last];
  }

  /** The start of the word that moves, which is the one to keep in view. */
  get focus() {
    return this.#starts[this.#focus];
  }

  get #first() {
    return Math.min(this.#anchor, this.#focus);
  }

  get #last() {
    return Math.max(this.#anchor, this.#focus);
  }

  clear() {
    this.#anchor = this.#focus = -1;
  }

  /**
   * Selects every word that has a character between two places, or that an empty stretch touches.
   * @param {Place} start
   * @param {Place} end
   */
  cover(start, end) {
    const count = this.#starts.length;
    const touching = order(start, end) < 0 ? 0 : 1;
    this.#anchor = leading(count, (at) => order(this.#ends[at], start) <= -touching);
    this.#focus = leading(count, (at) => order(this.#starts[at], end) < touching) - 1;
    if (this.#anchor > this.#focus) this.clear();
  }

  /**
   * Selects the first word, sentence or turn that starts at this place or after it, or else the last.
   * @param {Place} place
   * @param {Stride} stride
   */
  begin(place, stride) {
    const word = leading(this.#starts.length, (at) => order(this.#starts[at], place) < 0);
    if (this.#starts.length) this.#select(stride, countBelow(this.#firsts[stride], word));
  }

  /**
   * Selects the word, sentence or turn after the selection (`step` 1) or before it (-1).
   * @param {Stride} stride
   * @param {number} step
   */
  move(stride, step) {
    const first = stride === "word" && this.#first < this.#last ? this.#first + 1 : this.#first;
    const beside = step > 0 ? this.#last + 1 : first - 1;
    this.#select(stride, countBelow(this.#firsts[stride], beside + 1) - 1);
  }

  /**
   * Moves the focus to the next or previous edge of a word, sentence or turn.
   * @param {Stride} stride
   * @param {number} step
   */
  extend(stride, step) {
    const firsts = this.#firsts[stride];
    const isForward = this.#focus > this.#anchor || (this.#focus === this.#anchor && step > 0);
    const edges = isForward ? [...firsts.slice(1), this.#starts.length].map((first) => first - 1) : firsts;
    const at = step > 0 ? countBelow(edges, this.#focus + 1) : countBelow(edges, this.#focus) - 1;
    if (at >= 0 && at < edges.length) this.#focus = edges[at];
  }

  /**
   * Moves the first word one on or one back, and leaves the last.
   * @param {number} step
   */
  moveStart(step) {
    const last = this.#last;
    this.#anchor = Math.max(0, Math.min(this.#first + step, last));
    this.#focus = last;
  }

  /**
   * Returns the selected words with a code: one passage for each turn that they are in.
   * @param {string} code
   */
  passages(code) {
    /** @type {Passage[]} */
    const found = [];
    for (let word = this.#first; !this.isEmpty && word <= this.#last; word += 1) {
      const { turn, offset: end } = this.#ends[word];
      const last = found.at(-1);
      if (last?.turn === turn) last.end = end;
      else found.push({ turn, start: this.#starts[word].offset, end, code });
    }
    return found;
  }

  /**
   * @param {Stride} stride
   * @param {number} index
   */
  #select(stride, index) {
    const firsts = this.#firsts[stride];
    const at = Math.max(0, Math.min(index, firsts.length - 1));
    this.#anchor = firsts[at];
    this.#focus = (firsts[at + 1] ?? this.#starts.length) - 1;
  }
}
