// Shows a text, and edits it. What the user has typed is kept until they save or discard it.

import { Refusal } from "./api.js";
import { button, h, hint, problem, submitsWith } from "./dom.js";
import { keep, kept, keysStartingWith } from "./storage.js";

/** @typedef {{id: string, text: string}} Version */
/** @typedef {{base: Version, text: string}} Draft `base` is the version that the user began with. */

/**
 * @typedef {object} Editable
 * @property {string} name Makes the ids of its elements.
 * @property {string} key Names its draft.
 * @property {string} label Says what the text is.
 * @property {Version} version
 * @property {Node} shown The text, formatted.
 * @property {(draft: Draft, saved: () => void) => Promise<void>} save Calls `saved` before the page is drawn again.
 * @property {Node | null} [context] Stands above the buttons, also while the user types.
 * @property {{edit?: string, save?: string}} [labels]
 * @property {HTMLElement[]} [before] Buttons in front of Edit, which Save replaces.
 * @property {HTMLElement[]} [after] Buttons that are always there.
 */

/** @param {Editable} editable */
export function editor({ name, key, label, version, shown, save, context, labels = {}, before = [], after = [] }) {
  const whole = h("div");
  const actions = (/** @type {HTMLElement[]} */ ...own) =>
    h("div", {}, context, h("div", { class: "actions" }, own, after));

  function read() {
    function start() {
      const field = write({ base: version, text: version.text });
      field.focus();
      // The button was below a long text, and the caret is at its top.
      field.scrollIntoView({ block: "nearest" });
    }
    const edit = button(labels.edit ?? "Edit", start, { id: `${name}-edit` });
    whole.replaceChildren(shown, actions(...before, edit));
    return edit;
  }

  /** @param {Draft} draft */
  function write(draft) {
    const field = h("textarea", { id: `${name}-text`, "aria-label": label, rows: 3 }, draft.text);
    if (!draft.text.includes("\n")) field.selectionStart = draft.text.length;
    const outcome = h("div");
    const store = () => keep(key, draft.text === draft.base.text ? null : draft);
    field.addEventListener("input", () => {
      draft.text = field.value;
      store();
    });
    async function submit() {
      // The answer closes the field, and would take along what was typed meanwhile.
      field.readOnly = true;
      try {
        await save(draft, () => keep(key, null));
      } catch (error) {
        const isConflict = error instanceof Refusal && error.status === 409;
        outcome.replaceChildren(problem(error), isConflict ? bothVersions(error.now?.text, draft.text) : "");
        outcome.firstElementChild?.scrollIntoView({ block: "center" });
        // Having seen the other version, the user may save over it.
        if (isConflict && error.now) draft.base = error.now;
        store();
      } finally {
        field.readOnly = false;
      }
    }
    function discard() {
      keep(key, null);
      read().focus();
    }
    const submitting = button(labels.save ?? "Save", submit, { id: `${name}-save`, class: "primary" });
    submitsWith(field, submitting);
    whole.replaceChildren(
      field,
      hint("Ctrl+Enter saves. If you leave, your text waits here."),
      actions(submitting, button("Discard", discard, { id: `${name}-discard` })),
      outcome,
    );
    return field;
  }

  const draft = kept(key);
  if (draft) write(draft);
  else read();
  return whole;
}

/** Stands in for a page that cannot be drawn. A new run of the viewer has no drafts, so they are shown to be copied. @param {unknown} error */
export function failure(error) {
  const texts = ["draft ", "proposal ", "addition "].flatMap(keysStartingWith).map((key) => kept(key).text);
  const unsaved = texts.filter(Boolean).map((text) => h("pre", {}, text));
  return h("div", {}, problem(error), unsaved.length > 0 && [h("h3", {}, "Not saved yet"), ...unsaved]);
}

/** @type {(theirs: string | undefined, yours: string) => HTMLElement} */
const bothVersions = (theirs, yours) =>
  h(
    "div",
    { class: "versions" },
    h("div", {}, h("h3", {}, "In the file now"), h("p", { class: "text" }, theirs ?? "It has been removed.")),
    h("div", {}, h("h3", {}, "Yours"), h("p", { class: "text" }, yours)),
  );
