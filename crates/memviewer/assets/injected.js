// Says what memcore added to a session, and why.

import { badge, clock, count, h, hint } from "./dom.js";
import { fold, lazyFold } from "./fold.js";
import { around } from "./turns.js";

/** @typedef {{cause: keyof typeof CAUSES, at: string | null, after_turns: number, tokens: number, text: string | null, call: string | null}} Injected */

const PROMPT_CHARS = 90;
const CAUSES = {
  start: ["Brief", "The session started or was resumed"],
  compaction: ["Session notes", "The conversation was compacted"],
  prompt: ["Recall", "Earlier work matched the prompt"],
  failure: ["Recall", "The same error was met before"],
  hold: ["Rule", "A rule held the call"],
  finish: ["Rule", "A rule was about the files that Claude had edited in this turn"],
};
const HIDDEN =
  "The text is hidden. Something was purged since, or a session was forgotten or opted out, and it may quote that.";

/** @param {Injected[]} injected */
export function injectionTally(injected) {
  if (injected.length === 0) return "Nothing. Claude Code loads MEMORY.md by itself, which is not listed here.";
  const tokens = injected.reduce((sum, one) => sum + one.tokens, 0);
  return `${count(injected.length, "addition")}, about ${count(tokens, "token")}. Open one to read it as Claude did.`;
}

/**
 * @param {Injected} injected
 * @param {string} name
 * @param {import("./turns.js").Turn[]} turns With them, the prompt that caused it is quoted.
 */
export async function injection({ cause, at, after_turns, tokens, text, call }, name, turns = []) {
  const [kind, reason] = CAUSES[cause];
  const prompts = cause === "prompt" ? turns.slice(0, after_turns).filter((turn) => turn.role === "user") : [];
  const prompt = [...(prompts.at(-1)?.text ?? "")];
  const quoted = prompt.slice(0, PROMPT_CHARS).join("") + (prompt.length > PROMPT_CHARS ? "…" : "");
  const summary = [
    badge(kind, "accent"),
    ` ${reason}${call || quoted ? ": " : ". "}`,
    call ? h("code", {}, call) : quoted && h("q", {}, quoted),
    h("span", { class: "faint" }, ` ${[at && clock(at), count(tokens, "token")].filter(Boolean).join(" · ")}`),
  ];
  // A note starts with its source, as in `- (the user, 2 days ago, id t12)`.
  const sources = [...(text ?? "").matchAll(/^- \(([^()]*), id ([\w-]+)\)/gm)].map(([, label, id]) =>
    lazyFold(`${name}-${id}`, [`Source of ${id}: ${label}`], () => around(id)),
  );
  const folded = fold(name, summary, text === null ? hint(HIDDEN) : h("pre", {}, text), await Promise.all(sources));
  folded.className = "injected";
  return folded;
}
