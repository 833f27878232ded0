// The two kinds of failure that a rater is told of in plain words.

/** Something that the rater can put right. */
export class InputError extends Error {}

/** The browser would not store something, so it did not happen. */
export class StorageError extends Error {}
