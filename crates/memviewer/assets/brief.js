// What the next session will be told, and why each memory is in it or not.

import { get } from "./api.js";
import { badge, capitalised, card, empty, h, hint, problem, table } from "./dom.js";
import { fold } from "./fold.js";
import { formatted } from "./markdown.js";

/** @typedef {{text: string, markdown?: import("./markdown.js").Markdown, file: string, included: boolean, reason: string, score: number} & Record<keyof typeof PARTS, number | null>} Judged */
/** @typedef {{section: string, text: string, left_out: string | null}} Item */

const PARTS = {
  time_decay: ["Freshness", "Falls as a memory gets older. Pins and your own corrections stay at 1."],
  tag_relevance: ["Tags fit", "How well its tags match this project's name, language and tools."],
  content_relevance: ["Text fits", "How often its text names this project's language and tools, or technical work."],
  content_quality: ["Detail", "Is higher for a longer text that gives reasons and results."],
  conversation_relevance: ["Fits recent work", "How well it matches what the last session was about."],
  type_bonus: ["Bonus for kind", "Is added for its kind. By default decisions and architecture get the most."],
  recency_bonus: ["Bonus if new", "Is added if it was written lately."],
  factor: ["Multiplied by", "Is above 1 if it matches recent commits, and below 1 if it is thin or stale."],
};
const NAMES = /** @type {(keyof typeof PARTS)[]} */ (Object.keys(PARTS));

export async function briefView() {
  /** @type {{text: string, tokens: number, max_tokens: number, items: Item[], memories: Judged[], warnings: string[]}} */
  const brief = await get("brief");
  const memories = brief.memories.filter((memory) => memory.markdown);
  const unlisted = brief.memories.length - memories.length;
  const cut = brief.items.filter((item) => item.left_out && item.section !== "memory");
  return h(
    "div",
    {},
    brief.warnings.map(problem),
    card(
      "The next session's brief",
      hint(
        `Claude reads this when a session starts, beside MEMORY.md. It takes ${brief.tokens} of ${brief.max_tokens} tokens.`,
      ),
      brief.text
        ? h("pre", {}, brief.text)
        : empty("The brief is switched off.", "See the session_start settings in claude-memory config list."),
      cut.length > 0 && fold("cut", [`Lines that were left out: ${cut.length}`], cut.map(cutLine)),
    ),
    card(
      "Which memories are in it, and why",
      memories.length > 0
        ? [table("Memories", ["Memory", "Score"], memories.map(verdictRow)), scoreParts(memories)]
        : empty(
            "No memory competes for the brief.",
            "Claude Code loads MEMORY.md itself. Topic files, decisions and entries that it does not load are scored here.",
          ),
      unlisted > 0 && hint(`claude-memory brief --explain lists the other ${unlisted}.`),
    ),
  );
}

/** @param {Item} item */
const cutLine = ({ text, left_out }) =>
  h("div", {}, h("p", { class: "text" }, text), hint(`Left out, because ${left_out}.`));

/** @param {Judged} memory */
function verdictRow({ markdown = [], file, included, reason, score }) {
  const verdict = h(
    "p",
    { class: "about faint" },
    included ? badge("in the brief", "good") : badge("left out"),
    `${capitalised(reason)}.`,
    h("span", { class: "path" }, file || "MEMORY.md"),
  );
  return h("tr", {}, h("td", {}, formatted(markdown), verdict), h("td", {}, score.toFixed(2)));
}

/** @param {Judged[]} memories */
function scoreParts(memories) {
  const row = (/** @type {Judged} */ memory) =>
    h(
      "tr",
      {},
      h("td", {}, h("p", { class: "clipped" }, memory.text)),
      NAMES.map((name) => h("td", {}, memory[name]?.toFixed(2) ?? "–")),
    );
  return fold(
    "scores",
    ["How the scores are made"],
    hint("The first five parts are weighted and summed, and the bonuses are added. A score is at most 1."),
    h(
      "dl",
      {},
      Object.values(PARTS).flatMap(([name, meaning]) => [h("dt", {}, name), h("dd", {}, meaning)]),
    ),
    table("Parts of the scores", ["Memory", ...NAMES.map((name) => PARTS[name][0])], memories.map(row)),
  );
}
