// What the next session will be told, and how each memory scored.

import { get } from "./api.js";
import { badge, empty, h, problem } from "./dom.js";

/** @typedef {{text: string, file: string, included: boolean, reason: string} & Record<keyof typeof COLUMNS, number | null>} Judged */

const ROWS_SHOWN = 100;
const COLUMNS = {
  score: "Score",
  time_decay: "Time",
  tag_relevance: "Tags",
  content_relevance: "Content",
  content_quality: "Quality",
  conversation_relevance: "Talk",
  type_bonus: "Type",
  recency_bonus: "Recency",
  factor: "Times",
};

export async function briefView() {
  /** @type {{text: string, tokens: number, max_tokens: number, memories: Judged[], warnings: string[]}} */
  const brief = await get("brief");
  const headings = h(
    "tr",
    {},
    ["Memory", ...Object.values(COLUMNS)].map((name) => h("th", { scope: "col" }, name)),
  );
  const table = h("table", {}, h("thead", {}, headings), h("tbody", {}, brief.memories.slice(0, ROWS_SHOWN).map(row)));
  return h(
    "div",
    {},
    brief.warnings.map(problem),
    h(
      "section",
      { class: "card" },
      h(
        "div",
        { class: "spread" },
        h("h2", {}, "The next session's brief"),
        h("span", { class: "faint" }, `${brief.tokens} of ${brief.max_tokens} tokens`),
      ),
      brief.text
        ? h("pre", {}, brief.text)
        : empty("The brief is switched off.", "See the session_start settings in claude-memory config list."),
    ),
    h(
      "section",
      { class: "card" },
      h("h2", {}, "Scores"),
      brief.memories.length > 0
        ? h("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": "Scores" }, table)
        : empty(
            "No memory competes for the brief.",
            "Claude Code loads MEMORY.md itself. Topic files, decisions and entries past the load limits are scored here.",
          ),
      brief.memories.length > ROWS_SHOWN &&
        h(
          "p",
          { class: "faint" },
          `claude-memory brief --explain lists the other ${brief.memories.length - ROWS_SHOWN}.`,
        ),
    ),
  );
}

/** @param {Judged} memory */
function row(memory) {
  const names = /** @type {(keyof typeof COLUMNS)[]} */ (Object.keys(COLUMNS));
  const verdict = h(
    "p",
    { class: "faint" },
    badge(memory.included ? "in" : "out", memory.included ? "accent" : ""),
    ` ${memory.file || "MEMORY.md"}: ${memory.reason}`,
  );
  return h(
    "tr",
    {},
    h("td", {}, h("p", { class: "text" }, memory.text), verdict),
    names.map((name) => h("td", {}, memory[name]?.toFixed(2) ?? "–")),
  );
}
