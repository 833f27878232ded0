// One log serves all of a share's packets. This shows it as the present packet should see it.

/** @import { Entry, Kept, Log } from "./types.js" */
import { recordsIn } from "./return_file.js";

/** @param {Entry} entry */
export function recordsOf({ steps = [], ratings = [], reveals = [] }) {
  return [...steps, ...ratings, ...reveals];
}

/**
 * Returns those of an entry's records that pass a test.
 * @param {Entry} entry
 * @param {(record: { id: string, item: string }) => boolean} isWanted
 */
export function only({ steps = [], ratings = [], reveals = [] }, isWanted) {
  return { steps: steps.filter(isWanted), ratings: ratings.filter(isWanted), reveals: reveals.filter(isWanted) };
}

/** @implements {Log} */
export class HubLog {
  /** @type {Entry[]} As they are stored. */
  entries = [];
  /** Is called when an entry with records has been stored. */
  added = () => {};
  #stored;
  #offer;
  #versions;
  #seen;

  /**
   * @param {Log} stored
   * @param {Kept} kept
   */
  constructor(stored, { offer, packet, heldOut }) {
    this.#stored = stored;
    this.#offer = offer;
    this.isLasting = stored.isLasting;
    /** The packet, without the items that are held out. */
    this.packet = { ...packet, items: packet.items.filter((item) => !heldOut.includes(item.id)) };
    if (offer.worker) this.packet.returned = { ...packet.returned, arrived: [offer.share, offer.worker] };
    this.#versions = new Map(this.packet.items.map((item) => [item.id, item.version]));
    const given = recordsIn(packet.returned);
    /** The ids of the records that the packet came with. */
    this.given = new Set(recordsOf(given).map((record) => record.id));
    /** Those of them that are on its items. */
    this.earlier = only(given, (record) => this.has(record.item));
    this.#seen = new Set(this.given);
  }

  /** @param {string} item */
  has(item) {
    return this.#versions.has(item);
  }

  /**
   * Says whether the packet could show a record, and lacks it.
   * @param {{ id: string, item: string }} record
   */
  lacks({ id, item }) {
    return this.has(item) && !this.#seen.has(id);
  }

  /** @param {number} from */
  async read(from) {
    return (await this.#stored.read(from)).map((entry) => this.#shown(entry));
  }

  /**
   * @param {number} number
   * @param {Entry} entry
   */
  async add(number, entry) {
    /** @type {Record<string, string>} */
    const versions = {};
    for (const { item } of [...(entry.drafts ?? []), ...(entry.typing ? [entry.typing] : [])]) {
      versions[item] = this.#versions.get(item) ?? "";
    }
    const marked = { ...entry, under: { edition: this.#offer.edition, erasures: this.#offer.erasures, versions } };
    if (!(await this.#stored.add(number, marked))) return false;
    this.#shown(marked);
    return true;
  }

  /**
   * Leaves out whatever is on other items or other text, or is in the packet already.
   * Records from before an erasure may hold its words, and come back in a packet once the project has cleared them.
   * @param {Entry} entry
   * @returns {Entry}
   */
  #shown(entry) {
    const { under, drafts = [], typing, isSent } = entry;
    const records = only(entry, (record) => under?.erasures === this.#offer.erasures && this.lacks(record));
    for (const { id } of recordsOf(records)) this.#seen.add(id);
    /** @param {{ item: string }} draft */
    const isOnSameText = ({ item }) => this.has(item) && under?.versions[item] === this.#versions.get(item);
    this.entries.push(entry);
    if (recordsOf(entry).length) this.added();
    return {
      ...records,
      drafts: drafts.filter(isOnSameText),
      typing: typing && isOnSameText(typing) ? typing : undefined,
      isSent,
    };
  }

  kept() {
    return this.#stored.kept();
  }

  /** @param {Kept} kept */
  keep(kept) {
    return this.#stored.keep(kept);
  }

  destroy() {
    return this.#stored.destroy();
  }
}
