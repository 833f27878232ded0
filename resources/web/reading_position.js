// Where the rater had read to in each item. It is no answer, so it need not wait for the disk and may be lost.

/** @import { Place } from "./types.js" */
import { note, noted } from "./storage.js";

export class ReadingPositions {
  #name;
  /** @type {Record<string, Place>} */
  #places = {};

  /** @param {string} packet Its id. */
  constructor(packet) {
    this.#name = `reading ${packet}`;
    try {
      this.#places = JSON.parse(noted(this.#name) || "{}");
    } catch {
      // Each item then opens at its top.
    }
  }

  /**
   * @param {string} item
   * @returns {Place | undefined}
   */
  of(item) {
    return this.#places[item];
  }

  /**
   * @param {string} item
   * @param {Place | null} place None to start from the top next time.
   */
  keep(item, place) {
    if (place && (place.turn > 1 || place.offset > 0)) this.#places[item] = place;
    else if (item in this.#places) delete this.#places[item];
    else return;
    note(this.#name, JSON.stringify(this.#places));
  }

  forget() {
    note(this.#name, "");
  }
}
