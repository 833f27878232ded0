// The shapes of what Python puts into the page (`workflows/team/packets/web_contents.py`), and of the rater's work.

/**
 * @typedef {object} Packet
 * @property {string} title
 * @property {string} notice
 * @property {"never" | "after-last" | "after-each" | "from-start"} policy When a judge's answers are shown.
 * @property {string} rubric Its title.
 * @property {{ heading?: string, paragraph?: string, terms?: [string, string][] }[]} guidelines
 * @property {Criterion[]} criteria
 * @property {boolean} isSideBySide
 * @property {boolean} mutesInterviewer
 * @property {Item[]} items In the rater's order.
 * @property {Returned} returned The work that was done before the packet was made.
 * @property {string} [workKey] In base64, if the packet has a passphrase.
 */

/** @typedef {{ salt: string, iterations: number, locked: string }} LockedPacket */

/**
 * A value is always the JSON text that the project stores, so two values are the same if their texts are.
 * @typedef {object} Criterion
 * @property {string} name
 * @property {string} label
 * @property {string} question
 * @property {string} help
 * @property {string} scale
 * @property {string[]} facets
 * @property {string} role Whose turns it is about, or "" for the whole item.
 * @property {boolean} isOptional
 * @property {boolean} isConditional Whether only some items are asked it.
 * @property {boolean} allowsSeveral
 * @property {boolean} marksTurns
 * @property {boolean} marksPassages
 * @property {boolean} canHoldWords
 * @property {{ text: string, values: string[] } | null} range
 * @property {Option[]} options
 * @property {Code[]} codes
 */

/** @typedef {{ value: string, label: string, anchor: string, key: string }} Option */

/**
 * @typedef {object} Code
 * @property {string} code As a passage holds it.
 * @property {string} name
 * @property {string} about
 * @property {string} [key]
 * @property {string} [colour]
 * @property {boolean} [isChild]
 * @property {string[]} [examples]
 * @property {string[]} [formerly] What earlier passages may call it.
 */

/**
 * @typedef {object} Item
 * @property {string} id
 * @property {string} version Of its text.
 * @property {string} beginning What stands for it in a list.
 * @property {boolean} isPractice
 * @property {{ name: string, turns: Turn[] }[]} panes Answers number the turns of the first, from 1.
 * @property {{ criterion: number, facet: string, turns: number[], codable: number[] }[]} questions
 * @property {Record<number, Words>} words For each turn that can be coded.
 * @property {{ name: string, title: string, explanation: string, answers: (SlotFields & Answer)[] } | null} judge
 */

/** @typedef {{ heading: string, role: string, text: string, direction: "ltr" | "rtl" }} Turn */

/**
 * Where each word starts and ends, in code points, and which words begin a sentence.
 * @typedef {{ starts: number[], ends: number[], sentences: number[] }} Words
 */

/** @typedef {{ criterion: Criterion, facet: string, turns: number[], codable: number[], slots: Slot[] }} Question */
/** @typedef {{ criterion: string, turn: number, facet: string }} SlotFields */
/** @typedef {string} Slot One thing that is asked about an item: its fields, as a key. */
/** @typedef {{ status: string, value: string | null, note: string }} Answer */
/** @typedef {Map<Slot, Answer>} Answers */
/** @typedef {{ name: string, title: string, explanation: string, answers: Answers }} Judge */
/** @typedef {{ turn: number, start: number, end: number, code: string, memo?: string }} Passage */
/** @typedef {{ turn: number, offset: number }} Place A point between two characters. */
/** @typedef {"pending" | "skipped" | "done"} State */

/**
 * @typedef {object} Step
 * @property {string} id
 * @property {string} item
 * @property {string} action
 * @property {string | null} undoes
 * @property {number | null} seconds
 * @property {string} created
 */

/** @typedef {{ id: string, step: string, item: string, slot: Slot, answer: Answer, supersedes: string[] }} Rating */
/** @typedef {{ id: string, item: string, shown: string, known: string[], created: string, midway: number }} Reveal */

/**
 * One change to unsubmitted answers: new answers, or passages taken out of one answer and put in.
 * @typedef {{ answers: [Slot, Answer][] } | { slot: Slot, removed: Passage[], added: Passage[] }} Move
 */

/** @typedef {{ note?: string, move?: Move }} Typing A note or an answer that is not finished. */
/** @typedef {{ kept: [Slot, Answer][], moves: Move[], seconds: number }} Draft */

/**
 * @typedef {object} DraftChange
 * @property {string} item
 * @property {string[]} [ids] Its own, or those of the changes that it brings from a returned file.
 * @property {[Slot, Answer][]} [kept] Starts the draft again, from these.
 * @property {Move} [move]
 * @property {boolean} [takesBack] Drops the last move.
 * @property {number} [seconds]
 */

/**
 * What one action adds to the log. It is stored whole or not at all.
 * @typedef {object} Entry
 * @property {Step[]} [steps]
 * @property {Rating[]} [ratings]
 * @property {Reveal[]} [reveals]
 * @property {DraftChange[]} [drafts]
 * @property {Typing & { item: string }} [typing]
 * @property {boolean} [isSent] Whether a returned file holds all the work up to here.
 * @property {{ edition: string, erasures: number, versions: Record<string, string> }} [under] From a hub: the packet
 *   that it was made in, and the versions of the items that it has drafts on.
 */

/**
 * @typedef {object} Log
 * @property {boolean} isLasting Whether it outlives the page.
 * @property {(from: number) => Promise<Entry[]>} read
 * @property {(number: number, entry: Entry) => Promise<boolean>} add Gives false if another tab has taken the number.
 * @property {() => Promise<Kept | null>} kept
 * @property {(kept: Kept) => Promise<void>} keep
 * @property {() => Promise<void>} destroy
 */

/**
 * A returned file, as `formats/return_file.py` reads it. The merge ignores `drafts`.
 * @typedef {object} Returned
 * @property {{ id: string, project: string, name: string }} packet
 * @property {Record<string, any[][]>} tables
 * @property {SentDraft[]} [drafts]
 * @property {[string, string]} [arrived] From a crowd: the share, and the worker's id.
 */

/**
 * What a link has to work on. `domain/team/hub_messages.py` describes this and the next.
 * @typedef {object} Offer
 * @property {string} share
 * @property {"person" | "door" | "worker"} role
 * @property {string} kind
 * @property {number} letters
 * @property {string} digest
 * @property {string} edition
 * @property {number} erasures
 * @property {string} worker
 * @property {string} title
 * @property {boolean} is_closed
 * @property {string} consent
 * @property {string} code
 */

/**
 * @typedef {object} Delivered
 * @property {{ number: number, digest: string }} at
 * @property {string} edition
 * @property {number} erasures
 * @property {{ tables: Record<string, any[][]> } | null} letter
 */

/**
 * What a browser keeps of a share, to go on while the hub cannot be reached.
 * @typedef {object} Kept
 * @property {Offer} offer That of its packet.
 * @property {Packet} packet
 * @property {boolean} hasText It is taken out once the link has ended.
 * @property {number} settled How long the log was when this packet came. All of that had arrived.
 * @property {string[]} heldOut Items with work from before an erasure, which the project has yet to merge.
 */

/** @typedef {{ item: string, answers: [Slot, Answer][], seconds: number, lineage: string[] }} SentDraft */

/** @typedef {() => unknown} Action It may be asynchronous, and may give a sentence to show. */
/** @typedef {(action: Action) => void} Perform Runs a change to the session, and shows the outcome. */

export {};
