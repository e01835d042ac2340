// Search as you type. A hit opens to its entry, or to the turns around it.

import { get } from "./api.js";
import { age, agentBadge, badge, count, empty, h, hint, problem, select } from "./dom.js";
import { lazyFold } from "./fold.js";
import { address, amend, entryAddress, field } from "./place.js";
import { keyOfOtherProject } from "./projects.js";
import { around } from "./turns.js";

/** @typedef {{id: string, source: string, project: string, timestamp: string, undated: boolean, is_entry: boolean, session_title: string | null, agent: string | null, pieces: [string, boolean][]}} Hit */
/** @typedef {{hits: Hit[], more: boolean, suggestion: string | null, unknown_words: string[], warnings: string[]}} Results */

const PAUSE_MILLISECONDS = 80;
const FIELDS = ["q", "kind", "since", "all", "exact"];
const KINDS = {
  "": "Every kind",
  message: "Messages",
  command: "Commands",
  memory: "Memory",
  journal: "Journal",
  session: "Session notes",
  archive: "Archive",
};
const SPANS = {
  "": "Any time",
  "last-day": "Last day",
  "last-week": "Last week",
  "last-month": "Last month",
  "last-3-months": "Last 3 months",
};
/** @type {Record<string, string>} */
const SOURCES = { user: "you", assistant: "reply" };

/** @param {(page: HTMLElement) => void} showEarly Lets the user type while the first hits load. */
export async function searchView(showEarly) {
  /** @type {(name: string, label: string, options: Record<string, string>) => HTMLElement} */
  const choice = (name, label, options) => select({ name, id: name, "aria-label": label }, options, field(name));
  /** @type {(name: string, label: string) => HTMLElement} */
  const toggle = (name, label) =>
    h("label", {}, h("input", { type: "checkbox", name, id: name, value: "true", checked: !!field(name) }), label);
  const query = { type: "search", name: "q", id: "q", value: field("q"), "aria-label": "Search", "data-start": true };
  const form = h(
    "form",
    { role: "search", submit: (event) => event.preventDefault() },
    h("input", { ...query, autocomplete: "off", placeholder: "Search conversations and memory" }),
    h(
      "div",
      { class: "actions" },
      choice("kind", "Kind", KINDS),
      choice("since", "Since", SPANS),
      toggle("all", "All projects"),
      toggle("exact", "Exact text"),
    ),
  );
  const results = h("div");
  const page = h("section", { class: "card" }, form, results);

  let [searches, pause] = [0, 0];
  async function search() {
    const own = ++searches;
    const found = await hits().catch(problem);
    if (own === searches) results.replaceChildren(found);
  }
  form.addEventListener("input", () => {
    const typed = new FormData(form);
    amend({ ...Object.fromEntries(FIELDS.map((name) => [name, String(typed.get(name) ?? "")])), open: null });
    clearTimeout(pause);
    pause = setTimeout(search, PAUSE_MILLISECONDS);
  });
  showEarly(page);
  await search();
  return page;
}

async function hits() {
  if (!field("q").trim())
    return empty(
      "Search everything that was said.",
      'Try an identifier, an error, a "quoted phrase", or words with a date such as last week.',
    );
  /** @type {Results} */
  const { hits, more, suggestion, unknown_words, warnings } = await get(
    "search",
    Object.fromEntries(FIELDS.filter(field).map((name) => [name, field(name)])),
  );
  const spelling =
    suggestion && hint("Did you mean ", h("a", { href: address({ q: suggestion, open: null }) }, suggestion), "?");
  const tally = more ? `The best ${hits.length} hits` : count(hits.length, "hit");
  return h(
    "div",
    {},
    warnings.map(problem),
    unknown_words.length > 0 &&
      hint(`No stored text has the word “${unknown_words.join("” or “")}”, so these hits are for the other words.`),
    spelling,
    hits.length === 0
      ? empty("Nothing found.", "Try other words, or loosen the filters.")
      : h("p", { class: "faint", role: "status" }, tally),
    h("ul", { class: "hits" }, await Promise.all(hits.map(row))),
  );
}

/** @param {Hit} hit */
async function row(hit) {
  const about = h(
    "span",
    { class: "about" },
    badge(SOURCES[hit.source] ?? hit.source, hit.is_entry ? "accent" : ""),
    agentBadge(hit.agent),
    age(hit.undated ? null : hit.timestamp),
    hit.session_title && h("span", { class: "faint" }, hit.session_title),
    field("all") && h("span", { class: "path" }, hit.project),
  );
  // An excerpt may start or end inside bold text, so it cannot be formatted. The stars of a glob stay.
  const plain = (/** @type {string} */ text) =>
    hit.source === "command" ? text : text.replace(/(?<!\/)\*\*(?!\/)/g, "");
  const snippet = h(
    "span",
    { class: "text" },
    hit.pieces.map(([text, isMatch]) => (isMatch ? h("mark", {}, text) : plain(text))),
  );
  if (!hit.is_entry) return h("li", {}, await lazyFold(hit.id, [about, snippet], () => around(hit.id)));
  const href = entryAddress(hit.id, undefined, field("all") ? keyOfOtherProject(hit.project) : undefined);
  return h("li", {}, h("a", { href, id: `hit-${hit.id}` }, about, snippet));
}
