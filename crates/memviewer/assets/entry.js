// The dialog of one entry: its text and topic file, the words that it came from, and its changes.

import { Refusal, change, get, redraw, tell, undo } from "./api.js";
import { diff } from "./diff.js";
import { age, badge, button, byId, capitalised, count, h, hint, problem } from "./dom.js";
import { editor, failure } from "./editor.js";
import { actors } from "./history.js";
import { formatted } from "./markdown.js";
import { NO_ENTRY, address, amend, field, shownProject } from "./place.js";
import { replaceKeepingCaret, restoreFocus } from "./position.js";
import { keep, kept } from "./storage.js";
import { evidence } from "./turns.js";

/** @typedef {import("./markdown.js").Markdown} Markdown */
/** @typedef {{id: string, scope: string, text: string, state: string, reason: string, author: string, origin: import("./turns.js").Origin | null, confirmations: number, topic_file: string | null}} Provenance */
/** @typedef {{change: number, at: string, actor: string, verb: string, undone: boolean, others: number}} Step */
/** @typedef {{step: Step, diff: import("./diff.js").Diff}} Change */
/** @typedef {{entry: Provenance, copies: import("./memory.js").Entry[], markdown: Markdown, topic: string | null, topic_markdown: Markdown, changes: Change[]}} Details */

const dialog = /** @type {HTMLDialogElement} */ (byId("entry"));
const content = byId("entry-content");
let drawings = 0;

/** @type {(project: string, id: string, copy?: number | string) => string} */
export const draftKey = (project, id, copy) => `draft ${project}/${id}/${copy || ""}`;

const withoutPin = (/** @type {string} */ text) => text.replace(/^📌\s*/u, "");

/** Opens, updates or closes the dialog, as the address says. */
export async function drawEntry() {
  const [id, drawing] = [field("entry"), ++drawings];
  if (!id) return close();
  const body = await details(id, field("of") || shownProject()).catch(failure);
  if (drawing !== drawings) return;
  const focused = document.activeElement?.id ?? "";
  const closing = button("Close", leaveEntry, { id: "entry-close", class: "quiet" });
  replaceKeepingCaret(content, h("div", { class: "spread" }, h("h2", {}, `Entry ${id}`), closing), body);
  if (!dialog.open) {
    // Nothing outside a modal dialog can be pressed or is read aloud.
    dialog.append(byId("status"));
    dialog.showModal();
  }
  const wanted = [focused, focused.replace(/-(save|text)$/, "-edit"), "entry-text", "topic-text", "entry-edit"];
  const own = wanted.map((id) => document.getElementById(id)).find((one) => content.contains(one));
  (own ?? closing).focus();
}

function close() {
  if (!dialog.open) return;
  dialog.close();
  document.body.append(byId("status"));
  restoreFocus();
}

function leaveEntry() {
  location.hash = address(NO_ENTRY);
}

// A link to an entry was made when its page was drawn. The folds that were opened since must stay open behind the dialog.
byId("view").addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest('a[href^="#"]');
  if (!link) return;
  const to = new URLSearchParams(link.getAttribute("href")?.slice(1));
  if (to.has("entry"))
    link.setAttribute("href", address({ entry: to.get("entry"), copy: to.get("copy"), of: to.get("of") }));
});

dialog.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  event.preventDefault();
  leaveEntry();
});
// The browser may close it in other ways, as with a phone's back gesture.
dialog.addEventListener("cancel", () => {
  close();
  leaveEntry();
});

/** @type {(id: string, project: string) => Promise<HTMLElement>} */
async function details(id, project) {
  /** @type {Details} */
  const found = await get("entry", { id, project });
  const { entry, copies, changes } = found;
  const live = copies[Number(field("copy") || 1) - 1] ?? copies.at(0);
  // The file was changed by something else, and the list behind the dialog still has the old text.
  if (!live && document.querySelector(`[id^="row-${CSS.escape(id)}-"]`)) dispatchEvent(new Event("list-outdated"));
  const stale = live?.stale_paths.join(", ");
  return h(
    "div",
    {},
    h(
      "p",
      { class: "about" },
      badge(entry.scope === "global" ? "all projects" : "this project"),
      live?.pinned && badge("pinned", "accent"),
      !live && [badge(entry.state, "warn"), entry.reason && `${capitalised(entry.reason)}.`],
      stale && [badge("stale", "warn"), `${stale} has left the repository.`],
    ),
    ownText(found, live, project),
    topicFile(found, Boolean(live), project),
    h("h3", {}, "Where it came from"),
    entry.origin ? await evidence(entry.origin, `entry-${id}`) : h("p", {}, `Written by ${actors[entry.author]}.`),
    entry.confirmations > 0 && hint(`It was said again ${count(entry.confirmations, "time")}.`),
    changes.length > 0 && [
      h("h3", {}, "Changes"),
      h(
        "ul",
        { class: "steps" },
        changes.map((one) => step(one, project)),
      ),
    ],
  );
}

/** @type {(details: Details, live: import("./memory.js").Entry | undefined, project: string) => HTMLElement} */
function ownText({ entry, markdown }, live, project) {
  const [outcome, key, copy] = [h("div"), draftKey(project, entry.id, field("copy")), live?.copy];
  /** @type {(label: string, action: string, id?: string, then?: () => void) => HTMLElement} */
  function action(label, action, id = action, then = undefined) {
    const fail = (/** @type {Error} */ error) => outcome.replaceChildren(problem(error));
    const act = () => change(project, { action, id: entry.id, copy }, { then }).catch(fail);
    return button(label, act, { id: `entry-${id}`, class: action === "forget" && "danger" });
  }
  if (!live && !kept(key)) {
    const actions = h("div", { class: "actions" }, action("Restore", "restore"));
    return h("div", {}, formatted(markdown), actions, outcome);
  }

  const text = live?.text ?? entry.text;
  const closing = () => amend(NO_ENTRY);
  const editing = editor({
    name: "entry",
    key,
    label: "The entry's text",
    version: { id: entry.id, text: withoutPin(text) },
    shown: formatted(markdown),
    save({ base, text: typed }, saved) {
      // A pin that was added or removed meanwhile is no conflict.
      const was = base.text === withoutPin(text) ? text : base.text;
      const request = { action: "edit", id: base.id, copy, was, text: typed === base.text ? was : typed };
      /** @param {import("./api.js").Outcome} outcome */
      function then({ lines }) {
        saved();
        const next = lines?.[0]?.id;
        if (!next || next === entry.id) return;
        keep(draftKey(project, next, "topic"), kept(draftKey(project, entry.id, "topic")));
        keep(draftKey(project, entry.id, "topic"), null);
        if (field("entry")) amend({ entry: next, copy: null });
      }
      return change(project, request, { then }).catch(async (error) => {
        const isRemoved = error instanceof Refusal && error.status === 409 && !error.now;
        if (!isRemoved) throw error;
        await redraw();
        tell("This entry is no longer in the file, so nothing was saved. Restore it, then save again.");
      });
    },
    after: live
      ? [
          live.pinned ? action("Unpin", "unpin", "pin") : action("Pin", "pin"),
          action("Archive", "archive", "archive", closing),
          action("Forget", "forget", "forget", closing),
        ]
      : [action("Restore", "restore")],
  });
  const help = "A pinned entry is never cleaned up. An archived one can still be searched. A forgotten one cannot.";
  return h("div", {}, editing, outcome, live && hint(`${help} You can undo each of these.`));
}

/** @type {(details: Details, isLive: boolean, project: string) => Node[] | null} */
function topicFile({ entry, topic, topic_markdown }, isLive, project) {
  if (topic === null) return null;
  const [key, shown] = [draftKey(project, entry.id, "topic"), formatted(topic_markdown)];
  shown.classList.add("inset");
  const editing = () =>
    editor({
      name: "topic",
      key,
      label: "The topic file's text",
      version: { id: entry.id, text: topic },
      shown,
      labels: { edit: "Edit the file", save: "Save the file" },
      save: ({ base, text }, saved) =>
        change(project, { action: "edit_topic", id: entry.id, was: base.text, text }, { then: saved }),
    });
  const name = h("span", { class: "path" }, entry.topic_file?.split(/[/\\]/).pop());
  return [h("h3", {}, "Topic file ", name), isLive || kept(key) ? editing() : shown];
}

/** @type {(change: Change, project: string) => HTMLElement} */
function step({ step, diff: runs }, project) {
  const label = step.others > 0 ? `Undo, with ${count(step.others, "other change")}` : "Undo";
  const undoing = step.undone ? badge("undone") : button(label, () => undo(project, step.change), { class: "quiet" });
  const what = h("span", {}, `${capitalised(step.verb)} by ${actors[step.actor]}, `, age(step.at));
  return h("li", {}, h("div", { class: "spread" }, what, undoing), diff(runs));
}
