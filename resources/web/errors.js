// The kinds of failure that a rater is told of in plain words.

/** Something that the rater can put right. */
export class InputError extends Error {}

/** The browser would not store something, so it did not happen. */
export class StorageError extends Error {}

/** A hub turned a request down, or with status 0 did not answer. Only the page that a hub serves meets this. */
export class HubError extends Error {
  /**
   * @param {string} why
   * @param {number} status
   */
  constructor(why, status) {
    super(why);
    this.status = status;
  }

  /** Whether the link has been revoked or closed, or has expired. */
  get hasEnded() {
    return this.status === 401 || this.status === 403;
  }
}
