// The rules that hold tool calls, each with its record and its switch.

import { change, get, tellError } from "./api.js";
import { badge, button, card, count, empty, h, hint, problem } from "./dom.js";
import { formatted } from "./markdown.js";
import { entryAddress, shownProject } from "./place.js";

/** @typedef {Partial<Record<keyof typeof MOMENTS, string>> & Record<keyof typeof EXCEPTIONS, string[]> & {block: boolean}} Trigger */
/**
 * @typedef {object} Rule
 * @property {string} id
 * @property {string} scope
 * @property {import("./markdown.js").Markdown} markdown
 * @property {Trigger} trigger
 * @property {keyof typeof ORIGINS} origin
 * @property {"on" | "off" | "suggested" | "quiet"} state
 * @property {number} held
 * @property {number} followed
 * @property {number} overridden
 */

const MOMENTS = {
  before: "before it runs ",
  before_edit: "before it edits ",
  before_tool: "before it uses the tool ",
  before_finish: "before it ends a turn in which it edited ",
};
const EXCEPTIONS = {
  unless_has: "the call has ",
  unless_ran: "since its last edit it has run ",
  unless_edited: "it has also edited ",
};
const ORIGINS = { user: "set by you", learning: "learnt from your words", lesson: "learnt from a failed command" };
/** @type {Record<string, string>} */
const STATES = {
  suggested: "memcore suggests this rule. It does nothing until you switch it on.",
  quiet: "Claude went ahead anyway in several sessions in a row, so the rule has paused itself.",
};

export async function rulesView() {
  const project = shownProject();
  /** @type {{enabled: boolean, rules: Rule[], warnings: string[]}} */
  const { enabled, rules, warnings } = await get("rules");
  return card(
    "Rules",
    hint("A rule stops Claude just before a mistake, and shows it the entry. Claude then follows it or goes ahead."),
    warnings.map(problem),
    !enabled && problem("No rule acts here, because rules.enabled is off or the project is excluded."),
    rules.length === 0 &&
      empty(
        "There are no rules yet.",
        "They are learnt from your corrections. To add one, type: /remember --before 'npm install' Use pnpm.",
      ),
    h(
      "ul",
      { class: "steps" },
      rules.map((rule, at) => row(rule, at, project)),
    ),
  );
}

/** Says in a sentence when a rule acts. @param {Trigger} trigger */
function triggerSentence(trigger) {
  const code = (/** @type {string} */ value) => h("code", {}, value);
  const moments = /** @type {(keyof typeof MOMENTS)[]} */ (Object.keys(MOMENTS));
  const moment = moments.flatMap((name) => (trigger[name] ? [MOMENTS[name], code(trigger[name])] : []));
  const exceptions = /** @type {(keyof typeof EXCEPTIONS)[]} */ (Object.keys(EXCEPTIONS))
    .flatMap((name) => trigger[name].map((value) => [EXCEPTIONS[name], code(value)]))
    .flatMap((words, at) => [at === 0 ? ", unless " : " or ", ...words]);
  return h("p", {}, trigger.block ? "Blocks Claude " : "Reminds Claude ", moment, exceptions, ".");
}

/** @type {(rule: Rule, at: number, project: string) => HTMLElement} */
function row({ id, scope, markdown, trigger, origin, state, held, followed, overridden }, at, project) {
  const on = state !== "on";
  const flip = () =>
    change(project, { action: "switch_rule", id, on }, { done: `The rule is ${on ? "on" : "off"}.` }).catch(tellError);
  const text = formatted(markdown, { links: false });
  const record = `Acted ${count(held, "time")}: Claude followed it ${count(followed, "time")} and went ahead ${count(overridden, "time")}.`;
  return h(
    "li",
    {},
    h(
      "div",
      { class: "spread" },
      origin === "lesson" ? text : h("a", { href: entryAddress(id), class: "title", id: `rule-${at}` }, text),
      button(on ? "Switch on" : "Switch off", flip, { id: `switch-${at}` }),
    ),
    triggerSentence(trigger),
    h(
      "p",
      { class: "about faint" },
      badge(state === "quiet" ? "paused" : state, state === "on" ? "good" : state === "off" ? "" : "warn"),
      scope === "global" && badge("all projects"),
      badge(ORIGINS[origin]),
      held > 0 ? record : "It has not acted yet.",
    ),
    STATES[state] && hint(STATES[state]),
  );
}
