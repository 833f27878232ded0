// The file that goes back to the lead, as `formats/return_file.py` reads it.

/** @import { Entry, Packet, Returned } from "./types.js" */
/** @import { Work } from "./work.js" */
import { slotOf } from "./answers.js";
import { InputError } from "./errors.js";
import { newId } from "./ledger.js";
import { locked, unlocked } from "./locking.js";
import { afterMoves } from "./moves.js";
import { quoted } from "./words.js";

const LOCKED = "Earwitness locked return 1 ";
const LARGEST = 2 ** 28; // bytes, packed or not
const ANY_MAY_UNPACK_TO = 2 ** 24;
const MOST_TIMES_LARGER = 40;
const UNREADABLE = "That file is damaged, or is not one that Send back made.";
const FROM_ANOTHER = "Open the packet that it came from, or send the file to your lead as it is.";

/**
 * Returns the records in the rows of a returned file, or of a letter to a hub.
 * @param {{ tables: Record<string, any[][]> }} returned
 */
export function recordsIn(returned) {
  /** @type {Record<string, any[][]>} */
  const tables = { steps: [], ratings: [], reveals: [], ...returned.tables };
  const steps = tables.steps.map(([id, item, action, undoes, seconds, created]) => {
    return { id, item, action, undoes, seconds, created };
  });
  const ratings = tables.ratings.map(([id, step, item, criterion, turn, facet, status, value, note, supersedes]) => {
    const slot = slotOf({ criterion, turn, facet });
    return { id, step, item, slot, answer: { status, value, note }, supersedes: JSON.parse(supersedes) };
  });
  const reveals = tables.reveals.map(([id, item, shown, known, created, midway]) => {
    return { id, item, shown, known: JSON.parse(known), created, midway };
  });
  return { steps, ratings, reveals };
}

/**
 * Returns records as rows.
 * @param {Entry} records
 */
export function rowsOf({ steps = [], ratings = [], reveals = [] }) {
  return {
    steps: steps.map((step) => [step.id, step.item, step.action, step.undoes, step.seconds, step.created]),
    ratings: ratings.map(({ id, step, item, slot, answer, supersedes }) => {
      return [
        id,
        step,
        item,
        ...JSON.parse(slot),
        answer.status,
        answer.value,
        answer.note,
        JSON.stringify(supersedes),
      ];
    }),
    reveals: reveals.map(({ id, item, shown, known, created, midway }) => {
      return [id, item, shown, JSON.stringify(known), created, midway];
    }),
  };
}

/**
 * @param {Work} work
 * @returns {Returned}
 */
function documentOf(work) {
  const { returned } = work.packet;
  const rows = rowsOf({ steps: work.steps, ratings: work.ratings, reveals: work.reveals });
  const drafts = [];
  for (const item of work.drafts.keys()) {
    const { kept, moves, seconds } = work.draft(work.item(item));
    drafts.push({
      item,
      answers: [...afterMoves(new Map(kept), moves)],
      seconds,
      lineage: [...(work.lineages.get(item) ?? [])],
    });
  }
  return { ...returned, tables: { ...returned.tables, ...rows }, drafts };
}

/** @param {Packet} packet */
function firstLine({ returned: { packet } }) {
  return `${LOCKED}${packet.project} ${packet.id}\n`;
}

/**
 * Returns the file that holds all of the work so far.
 * @param {Work} work
 * @param {CryptoKey | null} key
 */
export async function returnedFile(work, key) {
  const returned = documentOf(work);
  const plain = new Blob([JSON.stringify(returned)]);
  let packed = await gzipped(plain);
  if (plain.size > Math.max(ANY_MAY_UNPACK_TO, MOST_TIMES_LARGER * packed.size)) {
    // The merge refuses a file that packs this well, as many changes to one long answer can. Random ids do not pack.
    const padding = Array.from({ length: plain.size / (10 * MOST_TIMES_LARGER) }, newId);
    packed = await gzipped(new Blob([JSON.stringify({ ...returned, padding })]));
  }
  const parts = key ? [firstLine(work.packet), await locked(await packed.arrayBuffer(), key)] : [packed];
  return new Blob(parts, { type: "application/octet-stream" });
}

/** @param {Blob} plain */
function gzipped(plain) {
  return new Response(plain.stream().pipeThrough(new CompressionStream("gzip"))).blob();
}

/**
 * Reads a returned file of this packet, or throws `InputError`.
 * @param {Blob} file
 * @param {Packet} packet
 * @param {CryptoKey | null} key
 * @returns {Promise<Returned>}
 */
export async function readReturned(file, packet, key) {
  if (file.size > LARGEST) throw new InputError(UNREADABLE);
  const line = firstLine(packet);
  const start = await file.slice(0, line.length).text();
  if (start.startsWith(LOCKED) && start !== line) {
    throw new InputError(`That file comes from another packet. ${FROM_ANOTHER}`);
  }
  /** @type {Returned} */
  let returned;
  try {
    let packed = file;
    if (key && start === line) {
      packed = new Blob([await unlocked(new Uint8Array(await file.slice(line.length).arrayBuffer()), key)]);
    }
    returned = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
    if (typeof returned.packet.name !== "string") throw new TypeError("It names nobody.");
  } catch (error) {
    throw new InputError(UNREADABLE, { cause: error });
  }
  // An earlier packet's notes may hold words that the project has since erased, which only its own merge takes out.
  if (returned.packet.id !== packet.returned.packet.id) {
    const { name } = returned.packet;
    const whose = name === packet.returned.packet.name ? "another of your packets" : `a packet for ${quoted(name)}`;
    throw new InputError(`That file comes from ${whose}. ${FROM_ANOTHER}`);
  }
  const { steps, ratings, reveals } = recordsIn(returned);
  const items = new Set(packet.items.map((item) => item.id));
  if ([...steps, ...ratings, ...reveals, ...(returned.drafts ?? [])].some((record) => !items.has(record.item))) {
    throw new InputError(UNREADABLE);
  }
  return returned;
}
