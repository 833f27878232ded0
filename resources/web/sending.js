// Sending work back, loading it from a returned file, and removing it from the browser.

/** @import { Perform, Returned } from "./types.js" */
/** @import { Work } from "./work.js" */
import { button, element, openDialog, paragraph, span } from "./dom.js";
import { InputError, StorageError } from "./errors.js";
import { overtaken, resuming } from "./resuming.js";
import { readReturned, returnedFile } from "./return_file.js";
import { figure, numbered, plural, shortened } from "./words.js";

const NOT_STORING = "This browser is not saving your work. Choose Send back before you close this page, and often.";
const SUFFIX = ".earwitness-return";

/** How the work gets to the lead: here, in a file. `hub_sending.js` has the other way. */
export class Sending {
  /** Whether the rater has to send a file, and can load one. */
  isByFile = true;
  #work;
  #key;

  /**
   * @param {Work} work
   * @param {CryptoKey | null} key
   */
  constructor(work, key) {
    this.#work = work;
    this.#key = key;
  }

  /** Whether there is work that closing the page might lose. */
  get hasUnsent() {
    return this.#work.hasUnsent;
  }

  /**
   * Is told that the rating screen has opened.
   * @param {Perform} _perform
   */
  begin(_perform) {}

  /** Returns what says, above the item, whose packet this is and where their work stands. */
  standing() {
    const { packet, log } = this.#work;
    const whose = `A packet for ${shortened(packet.returned.packet.name, 40)}.`;
    return span("whose muted", log.isLasting ? `${whose} Your work is saved in this browser as you go.` : whose);
  }

  /**
   * Returns the lasting warnings under that.
   * @returns {HTMLElement[]}
   */
  notices() {
    return this.#work.log.isLasting ? [] : [paragraph("notice", NOT_STORING)];
  }

  /**
   * Returns what says, after the last item, what is left to do.
   * @returns {HTMLElement}
   */
  lastWords() {
    const { log, hasUnsent, tally } = this.#work;
    const saved = log.isLasting ? "Everything is saved in this browser." : "Nothing is saved in this browser.";
    const next = hasUnsent
      ? "Some of it is in no returned file, and your lead gets it only when you send it back."
      : "Send your lead the newest file, if you have not yet.";
    return paragraph("muted", tally.skipped ? saved : `${saved} ${next}`);
  }

  /**
   * Downloads all of the work so far, and says what to do with the file. It works even when nothing can be stored.
   * @param {Perform} perform
   */
  async sendBack(perform) {
    const work = this.#work;
    await work.catchUp().catch(unlessStorage);
    const { packet, length, tally } = work;
    const file = await returnedFile(work, this.#key);
    const stem = `${packet.title.slice(0, 40)} - ${packet.returned.packet.name.slice(0, 40)}`;
    const name = `${stem.replace(/[^\p{L}\p{M}\p{N} _-]+/gu, "-")}${SUFFIX}`;
    const link = element("a", { href: URL.createObjectURL(file), download: name }, "download it again");
    const again = paragraph("small", "If no file has appeared among your downloads, ");
    again.append(link, ".");
    const held = `It holds your answers to ${figure(tally.done)} of ${plural(packet.items.length, "item")}.`;
    // A page is not told when its download is blocked, so only the rater can say that the work is in a file.
    const markSent = () => work.write(() => (work.length === length && work.hasUnsent ? { isSent: true } : null));
    const have = button("primary", () => perform(() => markSent().catch(unlessStorage)), "I have the file");
    const contents = [
      paragraph("lead", name),
      paragraph(
        "",
        tally.done < packet.items.length ? `${held} An item counts only once you have submitted it.` : held,
      ),
      paragraph("", "You can go on working, and send back as often as you like. The newest file holds everything."),
      this.isByFile &&
        paragraph("", "To go on with another computer or browser, open the packet there and load this file."),
      again,
    ];
    const dialog = openDialog("Send this file to your lead", contents, [have]);
    dialog.addEventListener("close", () => setTimeout(() => URL.revokeObjectURL(link.href), 600_000));
    link.click();
  }

  /**
   * Asks for a returned file and adds its work. Nothing that is already here is lost unasked.
   * @param {(sentence: string) => void} loaded
   */
  load(loaded) {
    document.querySelector("input[type=file]")?.remove();
    const chooser = document.body.appendChild(element("input", { type: "file", hidden: "" }));
    chooser.addEventListener("change", async () => {
      const [file] = chooser.files ?? [];
      const returned = file && (await readReturned(file, this.#work.packet, this.#key).catch(notLoaded));
      if (!returned) return;
      await this.#work.catchUp().catch(unlessStorage);
      const add = () => this.#add(returned).then(loaded, notLoaded);
      const items = overtaken(this.#work, returned);
      if (items.length) {
        const why =
          `In that file you have submitted ${numbered("item", items)}. Here you have other answers, not yet ` +
          "submitted, which it would replace. To keep both, cancel, submit these, and load the file again.";
        openDialog("Replace unsubmitted answers?", [paragraph("", why)], [button("", add, "Load and replace")]);
      } else {
        await add();
      }
    });
    chooser.click();
  }

  /**
   * Adds the work in a file, and says how that came out.
   * @param {Returned} returned
   */
  async #add(returned) {
    const work = this.#work;
    if (!(await work.write(() => resuming(work, returned)))) return "Everything in that file was already here.";
    const loaded = `Loaded: ${plural(work.tally.done, "item")} submitted in all.`;
    const disputed = work.packet.items.flatMap((item, at) => (work.isDisputed(item) ? [at + 1] : []));
    if (!disputed.length) return loaded;
    return `${loaded} You answered ${numbered("item", disputed)} differently in the two places: go there to choose.`;
  }

  /**
   * Asks, and then removes the work from this browser. It refuses while some is in no returned file.
   * @param {() => void} removing
   */
  async remove(removing) {
    const title = "Remove your work from this browser";
    await this.#work.catchUp();
    if (this.hasUnsent) {
      const where = this.isByFile ? "is not in a returned file" : "has not arrived";
      openDialog(title, [paragraph("", `Some of your work ${where} yet. Choose Send back first.`)]);
      return;
    }
    const go = async () => {
      if ((await this.#work.catchUp()) && this.hasUnsent) return this.remove(removing);
      removing();
      await this.#work.log.destroy();
      return this.isByFile ? location.reload() : location.replace(location.pathname + "?removed");
    };
    const why = this.isByFile
      ? "Do this on a shared computer, once your lead has your newest file. That file is then the only copy of your " +
        "work. The packet and your downloads stay until you delete them."
      : "Do this on a shared computer. What you have submitted stays on the hub, and unsubmitted answers are lost. " +
        "Your link stays in the browser's history until you delete it.";
    openDialog(title, [paragraph("", why)], [button("", go, "Remove")]);
  }
}

/** @param {unknown} error */
function unlessStorage(error) {
  if (!(error instanceof StorageError)) throw error;
}

/** @param {unknown} error */
function notLoaded(error) {
  if (!(error instanceof InputError || error instanceof StorageError)) throw error;
  openDialog("Nothing was loaded", [paragraph("", error.message)]);
  return null;
}
