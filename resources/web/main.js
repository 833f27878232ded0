// Opening the packet: its passphrase, whether the browser will store, and a first look for someone who has not begun.

/** @import { LockedPacket, Packet } from "./types.js" */
import { isTooOld, showCard, warnOfNoStorage } from "./cards.js";
import { box, button, element, paragraph } from "./dom.js";
import { openedWith, workKeyOf } from "./locking.js";
import { recordsIn } from "./return_file.js";
import { Screen } from "./screen.js";
import { Sending } from "./sending.js";
import { Session } from "./session.js";
import { openLog } from "./storage.js";
import { plural } from "./words.js";
import { Work } from "./work.js";

/**
 * @param {LockedPacket} lockedPacket
 * @returns {Promise<Packet>}
 */
function askForPassphrase(lockedPacket) {
  const typed = element("input", { type: "password", "aria-label": "Passphrase", autocomplete: "off" });
  const outcome = element("p", { class: "bad", role: "alert" });
  const open = button("primary", () => {}, "Open");
  showCard(
    "This packet has a passphrase",
    paragraph("", "Your lead can tell you what it is."),
    typed,
    box("choices", open),
    outcome,
  );
  return new Promise((resolve) => {
    typed.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) open.click();
    });
    open.addEventListener("click", async () => {
      outcome.textContent = "";
      const packet = await openedWith(lockedPacket, typed.value);
      if (packet) return resolve(packet);
      outcome.textContent = "That passphrase does not open it. Capitals count. If it is right, the file is damaged.";
      return typed.select();
    });
  });
}

/**
 * Resolves, with something to say, once the rater starts or has loaded their work.
 * @param {Work} work
 * @param {Sending} sending
 * @returns {Promise<string>}
 */
function welcome({ packet, tally, log }, sending) {
  const done = tally.done ? `, of which you have rated ${tally.done}` : "";
  const points = [
    log.isLasting && "Each answer is saved at once, in this browser on this device. You can stop and come back.",
    "Nothing is sent anywhere. Send back downloads a small file, which you send to your lead.",
    "Do that at the end of every sitting. A private window forgets your work when it closes, and so do some work " +
      "computers. Moving or renaming this packet can also hide it.",
  ];
  return new Promise((resolve) => {
    showCard(
      packet.title,
      paragraph("lead", `A packet for ${packet.returned.packet.name}: ${plural(packet.items.length, "item")}${done}.`),
      Boolean(packet.notice) && paragraph("notice", packet.notice),
      element("ul", {}, ...points.map((point) => point && element("li", {}, point))),
      box(
        "choices",
        button("primary", () => resolve(""), "Start"),
        button("", () => sending.load(resolve), "Load a returned file…"),
      ),
      paragraph("small", "If you have already begun somewhere else, load the newest file that Send back gave you."),
    );
  });
}

async function start() {
  const contents = JSON.parse(document.getElementById("contents")?.textContent ?? "");
  // Out of the body, which is replaced, so that a copy made with "Save page as" is still the whole packet.
  document.head.append(...document.scripts);
  if (isTooOld("locked" in contents)) return;
  /** @type {Packet} */
  const packet = "locked" in contents ? await askForPassphrase(contents) : contents;
  document.title = `${packet.title} – Earwitness`;
  const key = await workKeyOf(packet);
  const log =
    (await openLog(packet.returned.packet.id, key)) ??
    (await warnOfNoStorage("whatever you have not downloaded with Send back"));
  const work = new Work(packet, recordsIn(packet.returned), log);
  await work.catchUp();
  const sending = new Sending(work, key);
  const sentence = work.length ? "" : await welcome(work, sending);
  const session = new Session(work);
  await session.begin();
  new Screen(session, sending).begin(sentence);
}

start().catch((error) => {
  showCard("This packet cannot be opened", paragraph("", `Tell your lead that it says: ${error}`));
  reportError(error);
});
