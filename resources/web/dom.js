// Making elements. A string becomes a text node, and nothing here or elsewhere is ever parsed as markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) {
    if (child) made.append(child);
  }
  return made;
}

/**
 * @param {string} look Its class.
 * @param {Child[]} children
 */
export function box(look, ...children) {
  return element("div", { class: look }, ...children);
}

/**
 * Makes a run of someone's words, which keeps its own direction.
 * @param {string} look
 * @param {string} text
 */
export function span(look, text = "") {
  return element("span", { class: look, dir: "auto" }, text);
}

/**
 * @param {string} look
 * @param {string} text
 */
export function paragraph(look, text = "") {
  return element("p", { class: look, dir: "auto" }, text);
}

/**
 * @param {string} look
 * @param {() => unknown} clicked
 * @param {Child[]} children
 */
export function button(look, clicked, ...children) {
  const made = element("button", { type: "button", class: look }, ...children);
  made.addEventListener("click", () => clicked());
  return made;
}

/** @param {string} key */
export function keyCap(key) {
  return element("kbd", {}, key);
}

/** What is typed stays on this computer: a browser may send it away to be spell-checked, or offer it on other pages. */
export const PRIVATE = { autocomplete: "off", spellcheck: "false", dir: "auto" };

/**
 * @param {string} name What a screen reader calls it.
 * @param {string} placeholder
 */
export function field(name, placeholder) {
  return element("input", { type: "text", "aria-label": name, placeholder, ...PRIVATE });
}

/**
 * Returns some words, and what they say of keys unless the device has none.
 * @param {string} text
 * @param {string} aboutKeys
 */
export function withKeys(text, aboutKeys) {
  return isByTouch() ? text : text + aboutKeys;
}

export function isByTouch() {
  return matchMedia("(pointer: coarse)").matches;
}

/**
 * Shows a text, or hides the element if there is none.
 * @param {HTMLElement} target
 * @param {string} text
 */
export function say(target, text) {
  if (target.textContent !== text) target.textContent = text;
  target.hidden = !text;
}

/**
 * @param {Element} target
 * @param {boolean} isPressed
 */
export function press(target, isPressed) {
  target.setAttribute("aria-pressed", String(isPressed));
}

/**
 * @param {EventTarget | null} target
 * @returns {target is HTMLInputElement | HTMLTextAreaElement}
 */
export function takesTyping(target) {
  return target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && target.type === "text");
}

/** @param {HTMLInputElement | HTMLTextAreaElement} editor */
export function enterAtEnd(editor) {
  editor.focus();
  editor.setSelectionRange(editor.value.length, editor.value.length);
}

/**
 * Opens a dialog over the page. Esc closes it, and it is then removed.
 * @param {string} title
 * @param {Child[]} contents
 * @param {HTMLButtonElement[]} choices Each of which also closes it.
 */
export function openDialog(title, contents, choices = []) {
  const dialog = element("dialog", { "aria-label": title });
  const body = element("div", { class: "contents", tabindex: "0", role: "group", "aria-label": title }, ...contents);
  const close = button("", () => {}, choices.length ? "Cancel" : "Close");
  for (const choice of [...choices, close]) choice.addEventListener("click", () => dialog.close());
  dialog.append(element("h2", { dir: "auto" }, title), body, box("choices", ...choices, close));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  (choices[0] ?? body).focus();
  return dialog;
}
