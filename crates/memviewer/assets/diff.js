// Shows what an edit removed and added.

import { h } from "./dom.js";

/** @typedef {["same" | "removed" | "added", string][]} Diff */

const LINES_AROUND = 3;

/** @param {Diff} runs */
export function diff(runs) {
  /** @type {(run: Diff[number], at: number) => Node | string} */
  function part([tag, text], at) {
    if (tag !== "same") return h(tag === "added" ? "ins" : "del", {}, text);
    const lines = text.split("\n");
    if (runs.length === 1 || lines.length <= 2 * LINES_AROUND + 1) return text;
    const above = at > 0 ? lines.slice(0, LINES_AROUND) : [];
    const below = at < runs.length - 1 ? lines.slice(-LINES_AROUND) : [];
    return [...above, "⋯", ...below].join("\n");
  }
  return h("p", { class: "text diff" }, runs.map(part));
}
