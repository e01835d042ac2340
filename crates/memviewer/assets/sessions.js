// The project's sessions, newest first, each with its journal lines and notes.

import { get, tell } from "./api.js";
import { age, agentBadge, badge, button, count, empty, h, lazyDetails } from "./dom.js";
import { conversation } from "./search.js";

/** @typedef {{goal: string} & Record<keyof typeof NOTE_HEADINGS, string[]>} Notes */
/**
 * @typedef {object} Session
 * @property {string} at
 * @property {string} agent
 * @property {string | null} branch
 * @property {string} title
 * @property {string[]} files
 * @property {string} first_turn
 * @property {number} messages
 * @property {string} left_off
 * @property {string[]} journal
 * @property {Notes | null} notes
 */

const NOTE_HEADINGS = {
  decisions: "Decisions",
  corrections: "Corrections",
  state: "State",
  blockers: "Blockers",
  context: "Context",
  preferences: "Preferences",
};

export async function sessionsView() {
  const list = h("ol", { class: "timeline" });
  const older = button("Show older", () => load().catch((error) => tell(error.message)));
  let skip = 0;
  async function load() {
    /** @type {{sessions: Session[], next: number | null}} */
    const { sessions, next } = await get("sessions", { skip: String(skip) });
    list.append(...sessions.map(session));
    [skip, older.hidden] = [next ?? 0, next === null];
  }
  await load();
  const none = empty(
    "No sessions yet.",
    "Work with Claude Code in this project, or run claude-memory index to take in older sessions.",
  );
  return h("section", { class: "card" }, h("h2", {}, "Sessions"), list.childElementCount > 0 ? list : none, older);
}

/** @param {string[]} lines */
const bullets = (lines) =>
  h(
    "ul",
    { class: "bullets" },
    lines.map((line) => h("li", { class: "text" }, line)),
  );

/** @param {Session} session */
function session({ at, agent, branch, title, files, first_turn, messages, left_off, journal, notes }) {
  const when = new Date(at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  return h(
    "li",
    {},
    h(
      "div",
      { class: "about" },
      h("strong", {}, when),
      age(at),
      agentBadge(agent),
      branch && badge(branch),
      h("span", { class: "faint" }, count(messages, "message")),
    ),
    h("p", { class: "text" }, title),
    journal.length > 0 && bullets(journal),
    left_off && h("p", { class: "text" }, h("span", { class: "faint" }, "Left off: "), left_off),
    notes &&
      h("details", {}, h("summary", {}, "Session memory"), h("p", { class: "text" }, notes.goal), noteLists(notes)),
    files.length > 0 && h("details", {}, h("summary", {}, `Edited ${count(files.length, "file")}`), bullets(files)),
    lazyDetails(["How it began"], () => conversation(first_turn)),
  );
}

/** @param {Notes} notes */
function noteLists(notes) {
  const names = /** @type {(keyof typeof NOTE_HEADINGS)[]} */ (Object.keys(NOTE_HEADINGS));
  return names
    .filter((name) => notes[name].length > 0)
    .flatMap((name) => [h("h3", {}, NOTE_HEADINGS[name]), bullets(notes[name])]);
}
