// Every change to memory, with a way back.

import { change, get, shownProject, tell } from "./api.js";
import { age, badge, button, empty, h } from "./dom.js";

/** @typedef {{id: number, at: string, actor: string, undone: boolean, lines: {verb: string, text: string}[]}} Change */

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
  return h(
    "section",
    { class: "card" },
    h("h2", {}, "Changes"),
    changes.length === 0 &&
      empty("Memory has not changed yet.", "Each change will be listed here, whoever makes it, and can be undone."),
    h(
      "ul",
      { class: "steps" },
      changes.map((one) => row(one, project)),
    ),
    older > 0 && h("p", { class: "faint" }, `${older} older ones are listed by claude-memory history.`),
  );
}

/** @type {(change: Change, project: string) => HTMLElement} */
function row({ id, at, actor, undone, lines }, project) {
  const undo = () => change(project, { action: "undo", change: id }).catch((error) => tell(error.message));
  const isFinal = lines.some((line) => line.verb === "purged");
  return h(
    "li",
    {},
    h(
      "div",
      { class: "spread" },
      h("span", {}, h("strong", {}, `Change ${id}`), ` by ${actors[actor]}, `, age(at)),
      undone ? badge("undone") : !isFinal && button("Undo", undo, "quiet"),
    ),
    lines.slice(0, LINES_SHOWN).map(({ verb, text }) => h("p", { class: "text" }, badge(verb), ` ${text}`)),
    lines.length > LINES_SHOWN && h("p", { class: "faint" }, `and ${lines.length - LINES_SHOWN} more`),
  );
}
