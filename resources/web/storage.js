// The log of a rater's work: numbered entries that are only ever added. A number can be taken once, which is how a tab
// learns that another has written. It is in IndexedDB, since local storage reaches the disk only some seconds later.

/** @import { Entry, Kept, Log } from "./types.js" */
import { StorageError } from "./errors.js";
import { locked, unlocked } from "./locking.js";

const ENTRIES = "entries";
const TRIAL = "trial";
const KEPT = "kept"; // the key, in that second store, of a packet from a hub
const PATIENCE = 15_000; // milliseconds. Some browsers never answer at all.
/** @type {Record<string, string>} */
const CAUSES = {
  QuotaExceededError: "The browser has no room left. Free some disk space.",
  InvalidStateError:
    "The browser has closed its storage, and may have cleared it. Send back before you close this page.",
};

/** @param {unknown} error */
function refusal(error) {
  const cause = (error instanceof DOMException && CAUSES[error.name]) || "The browser refused to store it.";
  return new StorageError(cause, { cause: error });
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Makes a change, and resolves once it is on the disk.
 * @param {IDBDatabase} database
 * @param {string} store
 * @param {(store: IDBObjectStore) => void} change
 */
function written(database, store, change) {
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(store, "readwrite", { durability: "strict" });
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
    change(transaction.objectStore(store));
  });
}

/** @implements {Log} */
class BrowserLog {
  isLasting = true;
  #database;
  #key;

  /**
   * @param {IDBDatabase} database
   * @param {CryptoKey | null} key
   */
  constructor(database, key) {
    this.#database = database;
    this.#key = key;
    database.onversionchange = () => database.close(); // Another tab is removing the work.
  }

  /** @param {number} from */
  async read(from) {
    try {
      const store = this.#database.transaction(ENTRIES).objectStore(ENTRIES);
      const stored = await resultOf(store.getAll(IDBKeyRange.lowerBound(from)));
      return await Promise.all(stored.map((each) => this.#decoded(each)));
    } catch (error) {
      throw refusal(error);
    }
  }

  /**
   * @param {number} number
   * @param {Entry} entry
   */
  async add(number, entry) {
    const text = JSON.stringify(entry);
    const stored = this.#key ? await locked(new TextEncoder().encode(text), this.#key) : text;
    try {
      await written(this.#database, ENTRIES, (store) => store.add(stored, number));
      return true;
    } catch (error) {
      if (error instanceof DOMException && error.name === "ConstraintError") return false;
      throw refusal(error);
    }
  }

  async kept() {
    const stored = await resultOf(this.#database.transaction(TRIAL).objectStore(TRIAL).get(KEPT));
    return stored ? JSON.parse(stored) : null;
  }

  /** @param {Kept} kept */
  async keep(kept) {
    try {
      await written(this.#database, TRIAL, (store) => store.put(JSON.stringify(kept), KEPT));
    } catch (error) {
      throw refusal(error);
    }
  }

  async destroy() {
    this.#database.close();
    await resultOf(indexedDB.deleteDatabase(this.#database.name));
  }

  /**
   * @param {any} stored
   * @returns {Promise<Entry>}
   */
  async #decoded(stored) {
    return JSON.parse(this.#key ? new TextDecoder().decode(await unlocked(stored, this.#key)) : stored);
  }
}

/**
 * Stands in where the browser will not store. The work then lasts only as long as the page is open.
 * @type {Log}
 */
export const NO_LOG = {
  isLasting: false,
  read: async () => [],
  add: async () => true,
  kept: async () => null,
  keep: async () => {},
  destroy: async () => {},
};

/** @param {string} name */
async function tried(name) {
  const request = indexedDB.open(name, 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore(ENTRIES);
    request.result.createObjectStore(TRIAL);
  };
  const database = await resultOf(request);
  if (!(await resultOf(database.transaction(ENTRIES).objectStore(ENTRIES).count()))) {
    // Work that is there must still open on a full disk, so that it can be sent back.
    await written(database, TRIAL, (store) => store.put(true, 0));
  }
  return database;
}

/**
 * Opens a packet's log, having tried that it can be written. Returns null if the browser will not store.
 * @param {string} packet Its id.
 * @param {CryptoKey | null} key
 * @returns {Promise<Log | null>}
 */
export async function openLog(packet, key) {
  /** @type {Promise<null>} */
  const tooLate = new Promise((resolve) => setTimeout(() => resolve(null), PATIENCE));
  const database = await Promise.race([tried(`earwitness ${packet}`).catch(() => null), tooLate]);
  return database && new BrowserLog(database, key);
}

/**
 * Returns a small note, or "" if there is none. Nothing is kept this way that would be missed if it were lost.
 * @param {string} name
 */
export function noted(name) {
  try {
    return localStorage.getItem(`earwitness ${name}`) ?? "";
  } catch {
    return "";
  }
}

/**
 * @param {string} name
 * @param {string} text With none, the note is removed.
 */
export function note(name, text) {
  try {
    if (text) localStorage.setItem(`earwitness ${name}`, text);
    else localStorage.removeItem(`earwitness ${name}`);
  } catch {
    // The browser will not store it.
  }
}
