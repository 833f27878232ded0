// Opening a link to a hub: whose it is, their packet from the hub or from this browser, and their work so far.

/** @import { Kept, Log, Offer } from "./types.js" */
import { isTooOld, showCard, warnOfNoStorage } from "./cards.js";
import { Courier } from "./courier.js";
import { claimed, comeIn, forgetClaim } from "./crowd_door.js";
import { box, button, element, paragraph } from "./dom.js";
import { HubError } from "./errors.js";
import { HubClient } from "./hub_client.js";
import { HubSending } from "./hub_sending.js";
import { Screen } from "./screen.js";
import { Sending } from "./sending.js";
import { Session } from "./session.js";
import { note, noted, openLog } from "./storage.js";
import { plural } from "./words.js";

/**
 * Returns what a request gives, or how the hub refused it.
 * @template T
 * @param {Promise<T>} request
 * @returns {Promise<T | HubError>}
 */
async function outcomeOf(request) {
  try {
    return await request;
  } catch (error) {
    if (error instanceof HubError) return error;
    throw error;
  }
}

function again() {
  return button("primary", () => location.reload(), "Try again");
}

function keepThePage() {
  const types = /** @type {any} */ (window).trustedTypes;
  const policy = types?.createPolicy("offline", { createScriptURL: () => "offline.js" });
  // Without it, all that is lost is opening the link while the hub cannot be reached.
  navigator.serviceWorker?.register(policy?.createScriptURL("") ?? "offline.js").catch(() => {});
}

/**
 * @param {HubClient} client
 * @param {Log} log
 * @param {Kept} kept
 */
async function courierFor(client, log, kept) {
  const courier = new Courier(client, log, kept);
  await courier.work.catchUp();
  return courier;
}

/** @param {Courier} courier */
function sendBackButton({ work }) {
  const sending = new Sending(work, null);
  sending.isByFile = false;
  return button("", () => sending.sendBack((action) => action()), "Send back");
}

/**
 * Offers as a file the work in a packet that the hub has forgotten, and resolves once the rater goes on.
 * @param {Courier} courier
 * @returns {Promise<void>}
 */
function offerEarlierWork(courier) {
  const why = "So your lead may lack some of the work that you did in it. Choose Send back, and give them the file.";
  return new Promise((resolve) => {
    const choices = box("choices", sendBackButton(courier), button("", resolve, "Go on"));
    showCard("The hub has forgotten your last packet", paragraph("", why), choices);
  });
}

/**
 * Returns the packet that the hub offers, or null if it offers none. All work in the last one is sent first.
 * @param {HubClient} client
 * @param {Log} log
 * @param {Offer} offer
 * @returns {Promise<Kept | null>}
 */
async function upToDate(client, log, offer) {
  let kept = await log.kept();
  if (!kept?.hasText || kept.offer.edition !== offer.edition) {
    const last = kept && (await courierFor(client, log, kept));
    await last?.fetch(offer);
    const refusal = last && (await outcomeOf(last.send(offer)));
    if (refusal instanceof HubError && refusal.status !== 404) throw refusal;
    if (last && refusal instanceof HubError) {
      await dropText(log);
      await offerEarlierWork(last);
    }
    if (!offer.edition) return null;
    const settled = last?.work.length ?? 0;
    kept = { offer, packet: await client.packet(offer.edition), hasText: true, settled, heldOut: [] };
  } else if (!kept.heldOut.length) {
    return { ...kept, offer };
  }
  const courier = await courierFor(client, log, { ...kept, heldOut: [] });
  await courier.fetch(offer);
  kept = { ...kept, offer, heldOut: [...courier.heldOut] };
  await log.keep(kept);
  return kept;
}

/**
 * Takes the text out of what the browser has kept. The rest stays, since work may have yet to be sent back.
 * @param {Log} log
 */
async function dropText(log) {
  const kept = await log.kept();
  if (!kept?.hasText) return;
  const items = kept.packet.items.map((item) => ({ ...item, beginning: "", panes: [], words: {}, judge: null }));
  await log.keep({ ...kept, packet: { ...kept.packet, items }, hasText: false });
}

/**
 * Says why a link cannot be used, and offers any work that has not arrived as a file.
 * @param {HubClient} client
 * @param {Log | null} log
 * @param {HubError} error
 */
async function refuse(client, log, error) {
  if (log && error.hasEnded) await dropText(log);
  const kept = await log?.kept();
  const courier = log && kept ? await courierFor(client, log, kept) : null;
  const waiting = courier?.waiting ?? 0;
  showCard(
    error.status ? "This link cannot be used" : "The hub cannot be reached",
    paragraph("", error.status ? error.message : "Check your connection, or come back later."),
    waiting > 0 &&
      paragraph(
        "",
        `Your work on ${plural(waiting, "item")} has not arrived. Send back puts it in a file for your lead.`,
      ),
    box("choices", again(), waiting > 0 && courier && sendBackButton(courier)),
  );
}

/**
 * Resolves once the rater starts.
 * @param {Courier} courier
 * @param {Offer} offer
 * @returns {Promise<void>}
 */
function welcome({ work: { packet, tally, log } }, { role }) {
  const isWorker = role === "worker";
  const count = plural(packet.items.length, "item");
  const done = tally.done ? `, of which you have rated ${tally.done}` : "";
  const points = [
    log.isLasting && "Each answer is saved in this browser at once. You can stop and come back.",
    "What you submit is sent by itself, and the top of the page says whether it has arrived.",
    isWorker ? "Your completion code comes after the last item." : "This link is yours alone. It works on any device.",
  ];
  return new Promise((resolve) => {
    showCard(
      packet.title,
      paragraph("lead", `${isWorker ? "You have" : `For ${packet.returned.packet.name}:`} ${count}${done}.`),
      Boolean(packet.notice) && paragraph("notice", packet.notice),
      element("ul", {}, ...points.map((point) => point && element("li", {}, point))),
      box("choices", button("primary", resolve, "Start")),
    );
  });
}

/** @param {string} token */
async function open(token) {
  const client = new HubClient(token);
  const offer = await outcomeOf(client.offer());
  if (!(offer instanceof HubError)) {
    if (offer.role === "door") return openOwn(await comeIn(client, token, offer));
    if (offer.kind !== "rating") {
      const how = "In the Earwitness app, choose File ▸ Open a link, and paste the whole of this link there.";
      return showCard("This link is for the app", paragraph("", how));
    }
    note(`share ${token}`, offer.share);
  }
  const share = offer instanceof HubError ? noted(`share ${token}`) : offer.share;
  const stored = share ? await openLog(share, null) : null;
  if (offer instanceof HubError && !stored) return refuse(client, null, offer);
  const log = stored ?? (await warnOfNoStorage("whatever has not arrived"));
  let kept = offer instanceof HubError ? offer : await outcomeOf(upToDate(client, log, offer));
  if (kept instanceof HubError) {
    const last = await log.kept();
    if (kept.hasEnded || !last?.hasText) return refuse(client, log, kept);
    kept = last;
  }
  if (!kept) await dropText(log);
  const courier = kept && (await courierFor(client, log, kept));
  if (!kept || !courier?.work.packet.items.length) {
    const code = offer instanceof HubError ? "" : offer.code;
    const words = code
      ? `Your completion code is ${code}`
      : "Any work that you did has arrived. Your lead may give you more.";
    return showCard("Nothing waits to be rated", paragraph("", words), box("choices", again()));
  }
  const isNew = !courier.log.entries.some((entry) => entry.drafts?.length);
  if (!(offer instanceof HubError)) await outcomeOf(courier.fetch(offer));
  document.title = `${kept.packet.title} – Earwitness`;
  if (isNew && courier.work.tally.pending) await welcome(courier, kept.offer);
  const session = new Session(courier.work);
  await session.begin();
  return new Screen(session, new HubSending(client, courier, kept.offer)).begin();
}

/**
 * Opens a worker's own share, and makes it the page's address, so that a reload comes back to it.
 * @param {string} token
 * @returns {Promise<void>}
 */
function openOwn(token) {
  history.replaceState(null, "", `${location.pathname}#${token}`);
  return open(token);
}

/**
 * Opens a link, or the share that this browser has already had by it.
 * @param {string} token
 */
async function openAgain(token) {
  const own = await claimed(token);
  if (!own) return open(token);
  const offer = await outcomeOf(new HubClient(own).offer());
  if (!(offer instanceof HubError && offer.status === 401)) return openOwn(own);
  forgetClaim(token); // Trying again then leads to the consent text.
  return open(own);
}

async function start() {
  addEventListener("hashchange", () => location.reload());
  if (isTooOld(false)) return;
  const token = /^#([\w-]{43})(?![\w-])/.exec(location.hash)?.[1];
  if (token) {
    keepThePage();
    await openAgain(token);
  } else if (location.search === "?removed") {
    showCard("Your work is no longer in this browser", paragraph("", "You can close this page."));
  } else {
    const how = "Open the link that you were sent. It ends in a # and 43 more characters, and needs all of them.";
    showCard("This is an Earwitness hub", paragraph("", how));
  }
}

start().catch((error) => {
  showCard("This link cannot be opened", paragraph("", `Tell your lead that it says: ${error}`));
  reportError(error);
});
