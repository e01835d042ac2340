// A project's memory as Claude sees it.

import { addForm } from "./add.js";
import { get } from "./api.js";
import { age, badge, count, empty, h, hint, problem, select } from "./dom.js";
import { draftKey } from "./entry.js";
import { fold } from "./fold.js";
import { formatted } from "./markdown.js";
import { amend, entryAddress, field, shownProject } from "./place.js";
import { kept, keysStartingWith } from "./storage.js";

/** @typedef {{lines: number, chars: number}} Size */
/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {{number: number, of: number}} [copy] Which of several equal lines it is.
 * @property {string | null} section
 * @property {string} text
 * @property {import("./markdown.js").Markdown} markdown
 * @property {boolean} pinned
 * @property {boolean} loaded
 * @property {string | null} since
 * @property {string[]} stale_paths
 */
/** @typedef {{scope: "project" | "global", path: string, size: Size, entries: Entry[]}} MemoryFile */
/** @typedef {{files: MemoryFile[], archived: Entry[], older: number, limit: Size, auto_memory: boolean, warnings: string[]}} Listing */

const GROUPS = { "": "All entries", pinned: "Pinned", stale: "Stale", unloaded: "Not loaded" };
/** @type {Record<string, (entry: Entry) => boolean>} */
const IS_IN_GROUP = {
  pinned: (entry) => entry.pinned,
  stale: (entry) => entry.stale_paths.length > 0,
  unloaded: (entry) => !entry.loaded,
};

export async function memoryView() {
  /** @type {Listing} */
  const listing = await get("memory");
  const lists = h("div", {}, cards(listing));
  const attributes = { id: "filter", type: "search", placeholder: "Filter entries", "aria-label": "Filter entries" };
  const words = h("input", { ...attributes, value: field("filter"), autocomplete: "off" });
  const group = select({ id: "group", "aria-label": "Which entries" }, GROUPS, field("only"));
  function input() {
    amend({ filter: words.value, only: group.value });
    lists.replaceChildren(...cards(listing));
  }
  return h(
    "div",
    {},
    [...new Set(listing.warnings)].map(problem),
    !listing.auto_memory &&
      problem("Auto memory is off here, so Claude Code does not load MEMORY.md. Its entries compete for the brief."),
    unsavedEdits(),
    h("section", { class: "card" }, addForm(shownProject())),
    h("div", { class: "toolbar", input }, words, group),
    lists,
  );
}

/** Lists the drafts, since the entry of one may have left the list. */
function unsavedEdits() {
  const links = keysStartingWith(`draft ${shownProject()}/`).map((key) => {
    const [, id, copy] = key.split("/");
    const href = entryAddress(id, Number(copy));
    return h("a", { href, id: `unsaved-${id}-${copy}` }, kept(key).text.slice(0, 60) || "(empty)");
  });
  return links.length > 0 && h("p", { class: "cut about" }, "Not saved yet:", links);
}

/** @param {Listing} listing */
function cards({ files, archived, older, limit }) {
  const words = field("filter").toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (/** @type {Entry} */ { id, section, text }) =>
    words.every((word) => `${section ?? ""} ${text}`.toLowerCase().includes(word) || id === word);
  const isInGroup = IS_IN_GROUP[field("only")];
  const isWanted = (/** @type {Entry} */ entry) => hasWords(entry) && (isInGroup?.(entry) ?? true);
  const shown = files.map((file) => fileCard(file, file.entries.filter(isWanted), limit));
  if (archived.length === 0 || field("only")) return shown;

  const found = archived.filter(hasWords);
  const archive = fold(
    "archive",
    [h("h2", {}, "Archive"), tally(found.length + (words.length > 0 ? 0 : older), archived.length + older)],
    h(
      "ul",
      { class: "rows" },
      found.map((entry) => row(entry, true)),
    ),
    older > 0 && hint(`${older} older ones are found by Search.`),
  );
  archive.className = "card";
  return [...shown, archive];
}

/** @type {(shown: number, all: number) => HTMLElement} */
const tally = (shown, all) =>
  h("span", { class: "faint" }, `${shown < all ? `${shown} of ` : ""}${count(all, "entry", "entries")}`);

/** @type {(file: MemoryFile, entries: Entry[], limit: Size) => HTMLElement} */
function fileCard(file, entries, limit) {
  const isProject = file.scope === "project";
  const unloaded = entries.filter((entry) => !entry.loaded);
  const advice = isProject
    ? "Entries appear as you work. You can also add one above, or with /remember in Claude Code."
    : "What holds in every project goes here. Add it above, or with /remember --global.";
  const title = h("h2", {}, isProject ? "Project memory" : "Global memory");
  const name = h("span", { class: "path", title: file.path }, file.path.split(/[/\\]/).pop());
  const warning = `MEMORY.md is too long: Claude does not see ${count(unloaded.length, "entry", "entries")} below. Pin one to move it up, or run claude-memory gc.`;
  return h(
    "section",
    { class: "card" },
    h("div", { class: "spread" }, h("span", {}, title, tally(entries.length, file.entries.length)), name),
    isProject &&
      h(
        "div",
        { class: "gauges" },
        gauge(file.size.lines, limit.lines, "lines"),
        gauge(file.size.chars, limit.chars, "characters"),
      ),
    file.entries.length === 0 && empty("Nothing is remembered yet.", advice),
    sections(entries.filter((entry) => entry.loaded)),
    unloaded.length > 0 && h("div", { class: "unloaded" }, h("p", { class: "cut" }, warning), sections(unloaded)),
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

/** @type {(entries: Entry[]) => HTMLElement[]} */
function sections(entries) {
  /** @type {HTMLElement[]} */
  const parts = [];
  entries.forEach((entry, at) => {
    if (at === 0 || entry.section !== entries[at - 1].section) {
      if (entry.section) parts.push(h("h3", {}, entry.section));
      parts.push(h("ul", { class: "rows" }));
    }
    parts[parts.length - 1].append(row(entry, false));
  });
  return parts;
}

/** @type {(entry: Entry, isArchived: boolean) => HTMLElement} */
function row(entry, isArchived) {
  const copy = entry.copy?.number;
  const marks = h(
    "span",
    { class: "marks" },
    kept(draftKey(shownProject(), entry.id, copy)) && badge("not saved", "warn"),
    entry.pinned && !isArchived && badge("pinned", "accent"),
    entry.stale_paths.length > 0 && badge("stale", "warn"),
    !isArchived && entry.since && age(entry.since),
  );
  const id = `${isArchived ? "archived" : "row"}-${entry.id}-${copy ?? 1}`;
  const link = { href: entryAddress(entry.id, copy), class: "row", id };
  return h("li", {}, h("a", link, formatted(entry.markdown, { links: false }), marks));
}
