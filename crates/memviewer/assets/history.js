// Every change to memory, with a way back.

import { get, undo } from "./api.js";
import { diff } from "./diff.js";
import { age, badge, button, card, empty, h, hint } from "./dom.js";
import { fold } from "./fold.js";
import { formatted } from "./markdown.js";
import { shownProject } from "./place.js";

/** @typedef {{verb: string, text: string, markdown: import("./markdown.js").Markdown, diff: import("./diff.js").Diff | null}} Line */
/** @typedef {{id: number, at: string, actor: string, undone: boolean, lines: Line[]}} Change */

const LINES_SHOWN = 8;

/** @type {Record<string, string>} */
export const actors = {
  learning: "learning",
  clean_up: "a clean-up",
  sync: "another machine",
  maintenance: "maintenance",
  import: "an import",
  user: "you",
  other_writer: "Claude or an editor",
};

export async function historyView() {
  const project = shownProject();
  /** @type {{changes: Change[], older: number}} */
  const { changes, older } = await get("history");
  return card(
    "Changes",
    changes.length === 0 &&
      empty("Memory has not changed yet.", "Each change will be listed here, whoever makes it, and can be undone."),
    h(
      "ul",
      { class: "steps" },
      changes.map((one) => row(one, project)),
    ),
    older > 0 && hint(`${older} older ones are listed by claude-memory history.`),
  );
}

/** @param {Line} line */
function described({ verb, text, markdown, diff: runs }) {
  const shown = runs ? diff(runs) : verb === "trigger" ? h("p", { class: "command" }, text) : formatted(markdown);
  return h("div", { class: "line" }, badge(verb), shown);
}

/** @type {(change: Change, project: string) => HTMLElement} */
function row({ id, at, actor, undone, lines }, project) {
  const isFinal = lines.some((line) => line.verb === "purged");
  const rest = lines.slice(LINES_SHOWN);
  return h(
    "li",
    { id: `change-${id}`, tabindex: -1 },
    h(
      "div",
      { class: "spread" },
      h("span", {}, h("strong", {}, `Change ${id}`), ` by ${actors[actor]}, `, age(at)),
      undone
        ? badge("undone")
        : !isFinal && button("Undo", () => undo(project, id), { class: "quiet", id: `undo-${id}` }),
    ),
    lines.slice(0, LINES_SHOWN).map(described),
    rest.length > 0 && fold(`change-${id}`, [`${rest.length} more`], rest.map(described)),
  );
}
