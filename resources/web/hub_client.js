// Speaking to the hub that served this page. `domain/team/hub_messages.py` explains its words.

/** @import { Delivered, Offer, Packet } from "./types.js" */
import { HubError } from "./errors.js";

const PATIENCE = 20_000; // milliseconds
const PATIENCE_FOR_MUCH = 600_000;
const MUCH = 100_000; // characters

export class HubClient {
  #token;

  /** @param {string} token */
  constructor(token) {
    this.#token = token;
  }

  /**
   * Makes a request and reads its answer, or throws `HubError`.
   * @param {string} path
   * @param {{ message?: object, isLarge?: boolean, isPacked?: boolean }} about
   */
  async #send(path, { message, isLarge, isPacked } = {}) {
    const body = message && JSON.stringify(message);
    const isSlow = isLarge || (body?.length ?? 0) > MUCH;
    let status = 0;
    let why;
    try {
      const response = await fetch(`v1/${path}`, {
        method: body ? "POST" : "GET",
        headers: { authorization: `Bearer ${this.#token}` },
        body,
        redirect: "error",
        signal: AbortSignal.timeout(isSlow ? PATIENCE_FOR_MUCH : PATIENCE),
      });
      if (response.ok && isPacked) {
        return await new Response(response.body?.pipeThrough(new DecompressionStream("gzip"))).json();
      }
      if (response.ok) return await response.json();
      why = (await response.json()).error;
      if (typeof why === "string" && response.status < 500 && response.status !== 429) status = response.status;
    } catch {
      // What answered, if anything, was not the hub.
    }
    throw new HubError(status ? why : "The hub cannot be reached.", status);
  }

  /** @returns {Promise<Offer>} */
  offer() {
    return this.#send("share");
  }

  /**
   * @param {string} edition
   * @returns {Promise<Packet>}
   */
  packet(edition) {
    return this.#send(`share/editions/${edition}/page`, { isLarge: true, isPacked: true });
  }

  /**
   * Resolves once the hub has the letter on its disk, with how many the share then has.
   * @param {string} edition
   * @param {Record<string, any[][]>} tables
   * @returns {Promise<{ letters: number, digest: string }>}
   */
  post(edition, tables) {
    return this.#send("share/letters", { message: { edition, tables } });
  }

  /**
   * Returns the share's letters after one.
   * @param {number} number
   * @returns {Promise<Delivered[]>}
   */
  async letters(number) {
    const { letters, has_more } = await this.#send(`share/letters/${number}`, { isLarge: number === 0 });
    return has_more && letters.length ? letters.concat(await this.letters(letters.at(-1).at.number)) : letters;
  }

  /**
   * Asks for a worker's completion code.
   * @param {string} edition
   * @returns {Promise<Offer>}
   */
  finish(edition) {
    return this.#send("share/finish", { message: { edition } });
  }

  /**
   * Returns the token of a worker's own share.
   * @param {string} worker
   * @param {string} secret
   * @returns {Promise<string>}
   */
  async arrive(worker, secret) {
    return (await this.#send("crowd", { message: { worker, secret } })).token;
  }
}
