// One entry: the words that it came from, its changes, and what can be done to it.

import { Refusal, change, get } from "./api.js";
import { age, badge, button, byId, count, h, lazyDetails, problem } from "./dom.js";
import { actors } from "./history.js";
import { conversation } from "./search.js";

/** @typedef {import("./memory.js").Entry} Entry */
/** @typedef {{message_id: string, said_at: string, said_by_user: boolean, evidence: string}} Origin */
/** @typedef {{text: string, state: string, reason: string, author: string, origin: Origin | null, confirmations: number}} Provenance */
/** @typedef {{change: number, at: string, actor: string, verb: string, undone: boolean}} Step */
/** @typedef {{step: Step, diff: [string, string][]}} Change */

const dialog = /** @type {HTMLDialogElement} */ (byId("entry"));

/** @type {(entry: Entry, project: string) => Promise<void>} */
export async function openEntry(entry, project) {
  const heading = h(
    "div",
    { class: "spread" },
    h("h2", {}, `Entry ${entry.id}`),
    button("Close", () => dialog.close(), "quiet"),
  );
  dialog.replaceChildren(heading, await details(entry, project).catch(problem));
  dialog.showModal();
}

/** @type {(shown: Entry, project: string) => Promise<HTMLElement>} */
async function details(shown, project) {
  /** @type {{entry: Provenance, topic: string | null, changes: Change[]}} */
  const { entry, topic, changes } = await get("entry", { id: shown.id, project });
  const outcome = h("div");
  /** @type {(request: {action: string} & Record<string, unknown>) => Promise<void>} */
  const act = (request) =>
    change(project, { id: shown.id, copy: shown.copy, ...request }).then(
      () => dialog.close(),
      (error) => outcome.replaceChildren(problem(error)),
    );

  const isLive = entry.state === "live";
  const current = isLive
    ? editor(shown, project, act, outcome)
    : h(
        "div",
        {},
        h("p", { class: "text" }, entry.text),
        button("Restore", () => act({ action: "restore" }), "primary"),
      );
  return h(
    "div",
    {},
    !isLive && h("p", {}, badge(entry.state, "warn"), entry.reason && ` ${entry.reason}`),
    shown.stale_paths.length > 0 &&
      h("p", {}, badge("stale", "warn"), ` ${shown.stale_paths.join(", ")} has left the repository.`),
    current,
    outcome,
    topic && [h("h3", {}, "Topic file"), h("pre", {}, topic)],
    h("h3", {}, "Where it came from"),
    source(entry),
    changes.length > 0 && [
      h("h3", {}, "Changes"),
      h(
        "ul",
        { class: "steps" },
        changes.map((one) => step(one, act)),
      ),
    ],
  );
}

/**
 * @param {Entry} entry
 * @param {string} project
 * @param {(request: {action: string}) => unknown} act
 * @param {HTMLElement} outcome
 */
function editor(entry, project, act, outcome) {
  const field = h("textarea", { rows: 3, "aria-label": "The entry's text" }, entry.text);
  let base = { id: entry.id, text: entry.text };
  async function save() {
    try {
      await change(project, { action: "edit", id: base.id, copy: entry.copy, was: base.text, text: field.value });
      dialog.close();
    } catch (error) {
      const isConflict = error instanceof Refusal && error.status === 409;
      outcome.replaceChildren(problem(error), isConflict ? bothVersions(error.now?.text, field.value) : "");
      // Having seen the other version, the user may save over it.
      if (isConflict && error.now) base = error.now;
    }
  }
  const actions = h(
    "div",
    { class: "actions" },
    button("Save", save, "primary"),
    button(entry.pinned ? "Unpin" : "Pin", () => act({ action: entry.pinned ? "unpin" : "pin" })),
    button("Archive", () => act({ action: "archive" })),
    button("Forget", () => act({ action: "forget" }), "danger"),
  );
  return h(
    "div",
    {},
    field,
    actions,
    h(
      "p",
      { class: "faint" },
      "An archived entry can still be searched. A forgotten one is neither found nor recalled. Both can be undone.",
    ),
  );
}

/** @type {(theirs: string | undefined, yours: string) => HTMLElement} */
const bothVersions = (theirs, yours) =>
  h(
    "div",
    { class: "versions" },
    h("div", {}, h("h3", {}, "In the file now"), h("p", { class: "text" }, theirs ?? "It has been removed.")),
    h("div", {}, h("h3", {}, "Yours"), h("p", { class: "text" }, yours)),
  );

/** @param {Provenance} entry */
function source({ origin, author, confirmations }) {
  const confirmed = confirmations > 0 ? ` Confirmed ${count(confirmations, "time")}.` : "";
  if (!origin) return h("p", {}, `Written by ${actors[author]}.${confirmed}`);
  return h(
    "div",
    {},
    h("blockquote", {}, origin.evidence),
    h("p", { class: "faint" }, origin.said_by_user ? "You, " : "Quoted, ", age(origin.said_at), `.${confirmed}`),
    lazyDetails(["The conversation"], () => conversation(origin.message_id)),
  );
}

/** @type {(change: Change, act: (request: {action: string, change: number}) => unknown) => HTMLElement} */
function step({ step, diff }, act) {
  const runs = diff.map(([tag, text]) => (tag === "same" ? text : h(tag === "added" ? "ins" : "del", {}, text)));
  const undo = step.undone
    ? badge("undone")
    : button("Undo", () => act({ action: "undo", change: step.change }), "quiet");
  return h(
    "li",
    {},
    h("div", { class: "spread" }, h("span", {}, `${step.verb} by ${actors[step.actor]}, `, age(step.at)), undo),
    h("p", { class: "text" }, runs),
  );
}
