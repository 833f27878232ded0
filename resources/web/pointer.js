// The mouse and fingers in the item: choosing a turn, and selecting words to code.

/** @import { Place } from "./types.js" */
/** @import { Form } from "./form.js" */
/** @import { Desk } from "./input_base.js" */
/** @import { AskedTurns } from "./turn_marks.js" */
import { takesTyping } from "./dom.js";
import { Marking } from "./marking.js";
import { order } from "./selection.js";

/**
 * @param {Desk} desk
 * @param {Form} form
 * @param {AskedTurns} asked
 * @param {(action: (marking: Marking) => void) => void} inMarking Runs it with a question that marks passages open.
 */
export function followPointer({ session, reader, perform }, form, asked, inMarking) {
  let isFinger = false;
  let isDragging = false;
  let hasDragged = false;
  const marking = () => (session.item && form.input instanceof Marking ? form.input : null);
  const canMark = () => session.questions.some((question) => question.criterion.marksPassages);
  /** @param {[Place, Place] | null} ends */
  const isStretch = (ends) => ends !== null && order(...ends) !== 0;

  reader.element.addEventListener("pointerdown", (event) => {
    isFinger = event.pointerType !== "mouse";
    isDragging = !isFinger && event.button === 0;
    hasDragged = false;
  });

  document.addEventListener("mouseup", () => {
    const ends = isDragging ? reader.selected() : null;
    isDragging = false;
    hasDragged = isStretch(ends);
    if (ends && hasDragged && canMark()) {
      getSelection()?.removeAllRanges();
      inMarking((input) => input.dragged(...ends));
    }
  });

  reader.element.addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    const turn = reader.turnOf(target);
    if (hasDragged || !turn || target.closest(".tag")) return;
    const place = reader.placeAt(event.clientX, event.clientY);
    if (asked.numberOf(turn)) {
      perform(() => asked.choose(turn));
    } else if (place && target.closest(".words") && marking()) {
      inMarking((input) => (isFinger ? input.tapped(place) : input.dragged(place, place)));
    }
  });

  // A long press selects with the system's own handles.
  document.addEventListener("selectionchange", () => {
    const ends = isFinger ? reader.selected() : null;
    if (ends && isStretch(ends)) marking()?.held(...ends);
  });

  document.addEventListener("copy", (event) => {
    const text = marking()?.selectedText;
    if (text && !takesTyping(document.activeElement) && getSelection()?.isCollapsed) {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    }
  });
}
