// What the learning model has proposed, with its evidence, to accept, edit or reject.

import { change, get, tellError } from "./api.js";
import { diff } from "./diff.js";
import { age, badge, button, card, count, empty, h, hint } from "./dom.js";
import { editor } from "./editor.js";
import { formatted } from "./markdown.js";
import { entryAddress, shownProject } from "./place.js";
import { kept } from "./storage.js";
import { evidence } from "./turns.js";

/** @typedef {import("./markdown.js").Markdown} Markdown */
/**
 * @typedef {object} Proposal
 * @property {string} id
 * @property {keyof typeof ACTIONS} action
 * @property {string} scope
 * @property {string} text Is empty if it makes no new entry.
 * @property {Markdown} markdown The new entry, or else the one that it is about.
 * @property {import("./diff.js").Diff | null} diff
 * @property {Markdown} detail_markdown
 * @property {string} why
 * @property {string} alternatives
 * @property {string | null} trigger
 * @property {{id: string}[]} entries
 * @property {string} at
 * @property {import("./turns.js").Origin | null} origin
 */

const ACTIONS = {
  add: "Add an entry",
  replace: "Replace an entry",
  merge: "Merge entries",
  archive: "Archive an entry",
  trigger: "Make an entry a rule",
};

/** @type {(project: string, id: string) => string} */
const draftKey = (project, id) => `proposal ${project}/${id}`;

/** @type {() => Promise<{enabled: boolean, proposals: Proposal[]}>} */
export const proposals = () => get("review");

export async function reviewView() {
  const project = shownProject();
  const { enabled, proposals: waiting } = await proposals();
  const none = enabled
    ? empty("Nothing waits for review.", "What memcore learns from your next sessions will wait here.")
    : empty(
        "Review is off, so what memcore learns goes straight into memory.",
        "To approve each change first, run: claude-memory config set learning.review true",
      );
  /** Names the proposals, so that none is decided that came after the page was drawn. */
  async function acceptAll() {
    if (waiting.some(({ id }) => kept(draftKey(project, id))))
      throw new Error("You are editing a proposal. Save or discard that first.");
    const done = `Accepted ${count(waiting.length, "proposal")}.`;
    await change(project, { action: "accept", ids: waiting.map(({ id }) => id) }, { done });
  }
  return card(
    "Review",
    waiting.length === 0
      ? none
      : hint("Claude sees none of this until you accept it. A rejected entry does not return."),
    h("ul", { class: "steps" }, await Promise.all(waiting.map((one) => row(one, project)))),
    waiting.length > 1 &&
      h(
        "div",
        { class: "actions" },
        button(`Accept all ${waiting.length}`, () => acceptAll().catch(tellError), { id: "accept-all" }),
      ),
  );
}

/** @type {(proposal: Proposal, project: string) => Promise<HTMLElement>} */
async function row(proposal, project) {
  const { id, action, scope, entries, at, origin } = proposal;
  const links = entries.map((entry) => h("a", { href: entryAddress(entry.id), id: `of-${id}-${entry.id}` }, entry.id));
  return h(
    "li",
    { class: "proposal" },
    h(
      "p",
      { class: "about" },
      badge(ACTIONS[action], "accent"),
      scope === "global" && badge("all projects", "warn"),
      h("span", { class: "about faint" }, links, age(at)),
    ),
    decision(proposal, origin && (await evidence(origin, id)), project),
  );
}

/** Shows what would be written, its evidence and the buttons. @type {(proposal: Proposal, context: Node | null, project: string) => HTMLElement} */
function decision({ id, text, markdown, diff: runs, detail_markdown, why, alternatives, trigger }, context, project) {
  const shown = h(
    "div",
    { class: "proposed" },
    runs ? diff(runs) : formatted(markdown),
    detail_markdown.length > 0 && h("div", { class: "inset" }, formatted(detail_markdown)),
    why && hint(`Reason: ${why}`),
    alternatives && hint(`Alternatives: ${alternatives}`),
    trigger && hint("It becomes a rule, with the trigger ", h("code", {}, trigger)),
  );
  /** @type {(action: string, done: string) => () => Promise<void>} */
  const decide = (action, done) => () => change(project, { action, ids: [id] }, { done }).catch(tellError);
  const accept = button("Accept", decide("accept", "Accepted."), { id: `accept-${id}`, class: "primary" });
  const reject = button("Reject", decide("reject", "Rejected."), { id: `reject-${id}`, class: "danger" });
  if (!text) return h("div", {}, shown, context, h("div", { class: "actions" }, accept, reject));
  return editor({
    name: `proposal-${id}`,
    key: draftKey(project, id),
    label: "The proposed entry",
    version: { id, text },
    shown,
    context,
    labels: { save: "Save and accept" },
    before: [accept],
    after: [reject],
    save: (draft, saved) =>
      change(project, { action: "accept", ids: [id], text: draft.text }, { done: "Accepted.", then: saved }),
  });
}
