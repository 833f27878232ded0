// Getting the records in the log to the hub, and those from the rater's other computers into the log.
// What has arrived is learnt from the hub itself, so to lose anything here can only cause a second sending.

/** @import { HubClient } from "./hub_client.js" */
/** @import { Delivered, Entry, Kept, Log, Offer } from "./types.js" */
import { HubError } from "./errors.js";
import { HubLog, only, recordsOf } from "./hub_log.js";
import { recordsIn, rowsOf } from "./return_file.js";
import { note, noted } from "./storage.js";
import { Work } from "./work.js";

const FULL_LETTER = 1 << 20; // characters

export class Courier {
  #client;
  #kept;
  /** @type {Set<string>} The ids of the records in the hub's letters. */
  #onHub = new Set();
  /** How many of those letters that counts, and the digest of the last. */
  #letters = 0;
  #digest = "";
  /** How much of the log is known to have arrived. */
  #arrived;
  #hasMetHub = false;
  /** @type {Set<string>} Items with a letter from before an erasure, that the packet lacks. */
  heldOut = new Set();

  /**
   * @param {HubClient} client
   * @param {Log} stored
   * @param {Kept} kept
   */
  constructor(client, stored, kept) {
    this.#client = client;
    this.#kept = kept;
    this.log = new HubLog(stored, kept);
    this.work = new Work(this.log.packet, this.log.earlier, this.log);
    this.#arrived = Math.max(kept.settled, Number(noted(`arrived ${kept.offer.share}`)) || 0);
  }

  /** How many items have work that is not known to have arrived. */
  get waiting() {
    const items = new Set();
    for (let at = this.#arrived; at < this.log.entries.length; at += 1) {
      for (const record of recordsOf(this.#unsent(at))) items.add(record.item);
    }
    return items.size;
  }

  /**
   * Reads any letters that it has not seen, and says whether they had work that this browser lacked.
   * @param {Offer} offer
   */
  async fetch(offer) {
    if (this.#hasMetHub && offer.digest === this.#digest) return false;
    // All are read, since the hub may also have lost some, as when its database is restored.
    const delivered = offer.letters ? await this.#client.letters(0) : [];
    this.#onHub.clear();
    // Letters that an erasure has emptied were merged first. To send them again would put the erased words back.
    const wereMerged = offer.edition !== this.#kept.offer.edition && delivered.some((each) => !each.letter);
    if (!wereMerged) this.#arrived = 0;
    const isStored = await this.#takeIn(delivered);
    this.#letters = delivered.at(-1)?.at.number ?? 0;
    this.#digest = delivered.at(-1)?.at.digest ?? "";
    this.#hasMetHub = true;
    return isStored;
  }

  /** @param {Delivered[]} delivered */
  async #takeIn(delivered) {
    /** @type {Map<string, any>[]} */
    const [steps, ratings, reveals] = [new Map(), new Map(), new Map()];
    for (const { letter, erasures } of delivered) {
      const records = recordsIn(letter ?? { tables: {} });
      for (const { id, item } of recordsOf(records)) {
        this.#onHub.add(id);
        if (erasures !== this.#kept.offer.erasures && !this.log.given.has(id)) this.heldOut.add(item);
      }
      if (erasures !== this.#kept.offer.erasures) continue;
      for (const step of records.steps) steps.set(step.id, step);
      for (const rating of records.ratings) ratings.set(rating.id, rating);
      for (const reveal of records.reveals) reveals.set(reveal.id, reveal);
    }
    const all = { steps: [...steps.values()], ratings: [...ratings.values()], reveals: [...reveals.values()] };
    return this.work.write(() => {
      const lacking = only(all, (record) => this.log.lacks(record));
      return recordsOf(lacking).length ? lacking : null;
    });
  }

  /**
   * Sends all that has not arrived. Returns false if the hub's count of letters shows that `fetch` is due.
   * @param {Offer} offer The latest.
   */
  async send(offer) {
    const { entries } = this.log;
    let isInStep = true;
    while (this.#arrived < entries.length) {
      const { under } = entries[this.#arrived];
      /** @type {Entry[]} */
      const parts = [];
      let end = this.#arrived;
      for (let size = 0; end < entries.length && size < FULL_LETTER; end += 1) {
        if (entries[end].under?.edition !== under?.edition) break;
        parts.push(this.#unsent(end));
        size += JSON.stringify(parts.at(-1)).length;
      }
      const records = {
        steps: parts.flatMap((part) => part.steps ?? []),
        ratings: parts.flatMap((part) => part.ratings ?? []),
        reveals: parts.flatMap((part) => part.reveals ?? []),
      };
      if (under && recordsOf(records).length) {
        const receipt = await this.#post(under, offer, rowsOf(records));
        isInStep &&= receipt.letters === this.#letters + 1;
        this.#letters = receipt.letters;
        this.#digest = isInStep ? receipt.digest : "out of step";
        for (const { id } of recordsOf(records)) this.#onHub.add(id);
      }
      this.#arrived = end;
    }
    note(`arrived ${offer.share}`, String(this.#arrived));
    return isInStep;
  }

  /**
   * @param {{ edition: string, erasures: number }} under
   * @param {Offer} offer
   * @param {Record<string, any[][]>} tables
   */
  async #post({ edition, erasures }, offer, tables) {
    try {
      return await this.#client.post(edition, tables);
    } catch (error) {
      // A hub that was set up again has other editions, and one with the same erasures answers for this one.
      if (!(error instanceof HubError && error.status === 404 && offer.edition && offer.erasures === erasures)) {
        throw error;
      }
      return this.#client.post(offer.edition, tables);
    }
  }

  /**
   * Returns the records of an entry that neither the hub nor the project has.
   * What had arrived before this packet came is left be, if it has since been erased or given to someone else.
   * @param {number} at
   */
  #unsent(at) {
    const entry = this.log.entries[at];
    const isCurrent = entry.under?.erasures === this.#kept.offer.erasures;
    return only(entry, ({ id, item }) => {
      const isDue = at >= this.#kept.settled || (isCurrent && this.log.has(item));
      return isDue && !this.#onHub.has(id) && !this.log.given.has(id);
    });
  }
}
