// One session, whole: what it did, all that was said, and what memcore added to it.

import { get } from "./api.js";
import { agentBadge, badge, clock, count, dayName, dayOf, h, hint } from "./dom.js";
import { fold } from "./fold.js";
import { injection, injectionTally } from "./injected.js";
import { address, field } from "./place.js";
import { resumeButton, turn } from "./turns.js";

/** @typedef {import("./turns.js").Turn} Turn */
/** @typedef {import("./injected.js").Injected} Injected */
/** @typedef {{goal: string} & Record<keyof typeof NOTE_HEADINGS, string[]>} Notes */
/**
 * @typedef {object} Session
 * @property {string} id
 * @property {string} title
 * @property {string} agent
 * @property {string | null} branch
 * @property {string} started
 * @property {string} ended
 * @property {string[]} days
 * @property {string[]} files
 * @property {number} messages
 * @property {string} left_off
 * @property {string[]} journal
 * @property {Notes | null} notes
 * @property {string | null} resume
 */
/** @typedef {{session: Session, turns: Turn[], injected: Injected[], injected_unknown: string | null}} Conversation */

const NOTE_HEADINGS = {
  decisions: "Decisions",
  corrections: "Corrections",
  state: "State",
  blockers: "Blockers",
  context: "Context",
  preferences: "Preferences",
};

/** @param {string} id */
export async function sessionView(id) {
  /** @type {Conversation} */
  const conversation = await get("session", { id });
  const { session, turns, injected, injected_unknown } = conversation;
  const added = await Promise.all(injected.map((one, at) => injection(one, `added-${at}`, turns)));
  return h(
    "div",
    {},
    h("p", {}, h("a", { href: address({ session: null, at: null, open: null }), id: "all-sessions" }, "← Sessions")),
    overview(session),
    h(
      "section",
      { class: "card" },
      h("h2", {}, "What memcore added"),
      hint(injected_unknown ?? injectionTally(injected)),
      added,
    ),
    h("section", { class: "card" }, h("h2", {}, "The conversation"), await transcript(conversation)),
  );
}

/** @param {string[]} lines */
const bullets = (lines) =>
  h(
    "ul",
    { class: "bullets" },
    lines.map((line) => h("li", { class: "text" }, line)),
  );

/** @param {Session} session */
function overview({ id, title, agent, branch, started, ended, messages, files, left_off, journal, notes, resume }) {
  const end = dayOf(ended) === dayOf(started) ? "" : `${dayName(dayOf(ended))}, `;
  const when = `${dayName(dayOf(started))}, ${clock(started)} to ${end}${clock(ended)}`;
  return h(
    "section",
    { class: "card" },
    h("h2", { class: "text" }, title),
    h(
      "p",
      { class: "about faint" },
      `${when} · ${count(messages, "message")}`,
      agentBadge(agent),
      branch && badge(branch),
    ),
    resume
      ? h("div", { class: "spread inset" }, h("code", {}, resume), resumeButton(resume, id))
      : hint("It cannot be resumed, because its transcript is not on this machine now."),
    left_off && h("p", { class: "text" }, h("span", { class: "faint" }, "Left off: "), left_off),
    journal.length > 0 && bullets(journal),
    notes && fold("notes", ["Session notes"], h("p", { class: "text" }, notes.goal), noteLists(notes)),
    files.length > 0 && fold("files", [`Edited ${count(files.length, "file")}`], bullets(files)),
  );
}

/** @param {Notes} notes */
function noteLists(notes) {
  const names = /** @type {(keyof typeof NOTE_HEADINGS)[]} */ (Object.keys(NOTE_HEADINGS));
  return names
    .filter((name) => notes[name].length > 0)
    .flatMap((name) => [h("h3", {}, NOTE_HEADINGS[name]), bullets(notes[name])]);
}

/** Lists the turns with a heading for each day, and each addition where it was made. @param {Conversation} conversation */
async function transcript({ session, turns, injected }) {
  const whole = h("div", { class: "turns" });
  /** Marks the day or the turn that the address names. @type {(element: HTMLElement, name: string) => HTMLElement} */
  function marked(element, name) {
    if (name !== field("at")) return element;
    element.classList.add("own");
    element.toggleAttribute("data-start");
    element.id = `at-${name}`;
    element.tabIndex = -1;
    return element;
  }
  /** @type {Turn[]} */
  let commands = [];
  function foldCommands() {
    if (commands.length === 0) return;
    const shown = commands.map((one) => marked(turn(one), one.id));
    const folded = fold(commands[0].id, [count(commands.length, "command or edit", "commands and edits")], shown);
    folded.open ||= commands.some((one) => one.id === field("at"));
    whole.append(folded);
    commands = [];
  }

  let day = "";
  for (let at = 0; at <= turns.length; at++) {
    const own = turns.at(at);
    if (own && dayOf(own.timestamp) > day) {
      day = dayOf(own.timestamp);
      foldCommands();
      whole.append(marked(h("h3", {}, dayName(day)), day));
    }
    for (const added of injected.filter((one) => one.after_turns === at)) {
      foldCommands();
      whole.append(await injection(added, `inline-${injected.indexOf(added)}`));
    }
    if (own?.kind === "command") commands.push(own);
    else foldCommands();
    if (own?.kind === "message") whole.append(marked(turn(own, session.agent), own.id));
  }
  return whole;
}
