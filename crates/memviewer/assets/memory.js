// A project's memory as Claude sees it.

import { get, shownProject } from "./api.js";
import { age, badge, count, empty, h, problem } from "./dom.js";
import { openEntry } from "./entry.js";

/** @typedef {{lines: number, chars: number}} Size */
/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {{number: number, of: number}} [copy] Which of several equal lines it is.
 * @property {string | null} section
 * @property {string} text
 * @property {boolean} pinned
 * @property {boolean} loaded
 * @property {string | null} since
 * @property {string[]} stale_paths
 */
/** @typedef {{scope: "project" | "global", path: string, size: Size, entries: Entry[]}} MemoryFile */

export async function memoryView() {
  const project = shownProject();
  /** @type {{files: MemoryFile[], archived: Entry[], older: number, limit: Size, auto_memory: boolean, warnings: string[]}} */
  const { files, archived, older, limit, auto_memory, warnings } = await get("memory");
  const archive = h(
    "details",
    { class: "card" },
    h(
      "summary",
      {},
      h("h2", {}, "Archive"),
      h("span", { class: "faint" }, count(archived.length + older, "entry", "entries")),
    ),
    h(
      "ul",
      { class: "rows" },
      archived.map((entry) => row(entry, true, project)),
    ),
    older > 0 && h("p", { class: "faint" }, `${older} older ones are found by Search.`),
  );
  return h(
    "div",
    {},
    [...new Set(warnings)].map(problem),
    !auto_memory &&
      problem("Auto memory is off here, so Claude Code does not load MEMORY.md. Its entries compete for the brief."),
    files.map((file) => fileCard(file, limit, project)),
    archived.length > 0 && archive,
  );
}

/** @type {(file: MemoryFile, limit: Size, project: string) => HTMLElement} */
function fileCard(file, limit, project) {
  const isProject = file.scope === "project";
  const loaded = file.entries.filter((entry) => entry.loaded);
  const unloaded = file.entries.filter((entry) => !entry.loaded);
  const advice = isProject
    ? "Entries appear as you work. To add one now, type /remember in Claude Code."
    : "Rules for every project go here. Add one with /remember --global.";
  const name = h("span", { class: "path", title: file.path }, file.path.split("/").pop());
  const warning = `Past the load limits: Claude does not see ${count(unloaded.length, "entry", "entries")} below. Pin one to move it up, or run claude-memory gc.`;
  return h(
    "section",
    { class: "card" },
    h("div", { class: "spread" }, h("h2", {}, isProject ? "Project memory" : "Global memory"), name),
    isProject &&
      h(
        "div",
        { class: "gauges" },
        gauge(file.size.lines, limit.lines, "lines"),
        gauge(file.size.chars, limit.chars, "characters"),
      ),
    file.entries.length === 0 && empty("Nothing is remembered yet.", advice),
    sections(loaded, project),
    unloaded.length > 0 &&
      h("div", { class: "unloaded" }, h("p", { class: "cut" }, warning), sections(unloaded, project)),
  );
}

/** @type {(used: number, limit: number, unit: string) => HTMLElement} */
const gauge = (used, limit, unit) =>
  h(
    "label",
    { class: "gauge" },
    h("span", {}, h("strong", {}, used.toLocaleString("en")), ` of ${limit.toLocaleString("en")} ${unit}`),
    h("progress", { value: used, max: limit, class: used > limit ? "over" : used > 0.9 * limit ? "near" : "" }),
  );

/** @type {(entries: Entry[], project: string) => HTMLElement[]} */
function sections(entries, project) {
  /** @type {HTMLElement[]} */
  const parts = [];
  entries.forEach((entry, at) => {
    if (at === 0 || entry.section !== entries[at - 1].section) {
      if (entry.section) parts.push(h("h3", {}, entry.section));
      parts.push(h("ul", { class: "rows" }));
    }
    parts[parts.length - 1].append(row(entry, false, project));
  });
  return parts;
}

/** @type {(entry: Entry, isArchived: boolean, project: string) => HTMLElement} */
function row(entry, isArchived, project) {
  const marks = h(
    "span",
    { class: "marks" },
    entry.pinned && !isArchived && badge("pinned", "accent"),
    entry.stale_paths.length > 0 && badge("stale", "warn"),
    !isArchived && age(entry.since),
  );
  const text = h("span", { class: "text" }, entry.text.replace(/^📌\s*/u, ""));
  const id = `entry-${entry.id}${entry.copy ? `-${entry.copy.number}` : ""}`;
  const open = () => openEntry(entry, project);
  return h("li", {}, h("button", { type: "button", class: "row", id, click: open }, text, marks));
}
