// The form that adds an entry.

import { change } from "./api.js";
import { button, byId, h, hint, problem, select, submitsWith } from "./dom.js";
import { keep, kept } from "./storage.js";

const SCOPES = { project: "For this project", global: "For all projects" };
const KINDS = {
  fact: "A fact",
  feedback: "A preference or correction",
  decision: "A decision",
  solution: "A solution",
  architecture: "Architecture",
  project: "Work in progress",
};

/** @param {string} project */
export function addForm(project) {
  const key = `addition ${project}`;
  const draft = kept(key) ?? { text: "", scope: "project", kind: "fact", pinned: false };
  const placeholder = "Add an entry: what should Claude remember?";
  const text = h("textarea", { id: "add-text", rows: 1, placeholder, "aria-label": "New entry" }, draft.text);
  const scope = select({ id: "add-scope", "aria-label": "Where it applies" }, SCOPES, draft.scope);
  const kind = select({ id: "add-kind", "aria-label": "Kind of entry" }, KINDS, draft.kind);
  const pinned = h("input", { id: "add-pinned", type: "checkbox", checked: draft.pinned });
  const outcome = h("div");
  const joining = hint("An entry is one line, so these lines will be joined.");
  const showJoining = () => (joining.hidden = !text.value.trim().includes("\n"));
  showJoining();
  text.addEventListener("input", showJoining);
  const typed = () => ({ text: text.value, scope: scope.value, kind: kind.value, pinned: pinned.checked });

  function add() {
    const sent = typed();
    function then() {
      // The user may have begun the next one.
      if (text.value === sent.text) keep(key, null);
      byId("add-text")?.focus();
    }
    return change(project, { action: "add", ...sent }, { then }).catch((error) =>
      outcome.replaceChildren(problem(error)),
    );
  }
  const adding = button("Add", add, { id: "add", class: "primary", title: "Ctrl+Enter" });
  submitsWith(text, adding);
  // The focus stays here after an addition. Until the user types again, the field has nothing of its own to undo.
  text.addEventListener("keydown", (event) => {
    if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || kept(key)) return;
    event.preventDefault();
    byId("undo-last")?.click();
  });
  const options = h("div", { class: "actions" }, adding, scope, kind, h("label", {}, pinned, "Pin it"));
  return h("div", { class: "add", input: () => keep(key, typed()) }, text, joining, options, outcome);
}
