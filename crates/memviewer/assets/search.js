// Search as you type. A hit opens to the turns around it.

import { get, place } from "./api.js";
import { age, agentBadge, badge, count, empty, h, lazyDetails, problem } from "./dom.js";

/** @typedef {{id: string, source: string, project: string, timestamp: string, session_title: string | null, agent: string | null, pieces: [string, boolean][]}} Hit */
/** @typedef {{id: string, kind: string, role?: string, author?: string, timestamp: string, text: string, files?: string[]}} Turn */

/** @type {Record<string, string>} */
const AUTHORS = {
  typed: "You",
  pasted: "Pasted or approved",
  relayed: "Relayed",
  program: "A program's prompt",
  machine: "Automatic",
};

const PAUSE_MILLISECONDS = 80;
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

export async function searchView() {
  /** @type {(name: string, label: string, options: Record<string, string>) => HTMLElement} */
  const choice = (name, label, options) =>
    h(
      "select",
      { name, "aria-label": label },
      Object.entries(options).map(([value, text]) => h("option", { value }, text)),
    );
  /** @type {(name: string, label: string) => HTMLElement} */
  const toggle = (name, label) => h("label", {}, h("input", { type: "checkbox", name, value: "true" }), label);
  const query = {
    type: "search",
    name: "q",
    value: place().get("q") ?? "",
    "aria-label": "Search",
    autocomplete: "off",
  };
  const form = h(
    "form",
    { role: "search", submit: (event) => event.preventDefault() },
    h("input", { ...query, placeholder: "Search conversations and memory" }),
    h(
      "div",
      { class: "filters" },
      choice("kind", "Kind", KINDS),
      choice("since", "Since", SPANS),
      toggle("all", "All projects"),
      toggle("exact", "Exact text"),
    ),
  );
  const results = h("div", { "aria-live": "polite" });

  let [searches, pause] = [0, 0];
  async function search() {
    const filled = [...new FormData(form)].filter(([, value]) => value !== "");
    const [asked, own] = [Object.fromEntries(filled.map(([name, value]) => [name, String(value)])), ++searches];
    const found = await hits(asked).catch(problem);
    if (own !== searches) return;
    results.replaceChildren(found);
    if (form.isConnected)
      history.replaceState(null, "", `#${new URLSearchParams({ ...Object.fromEntries(place()), q: asked.q ?? "" })}`);
  }
  form.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(search, PAUSE_MILLISECONDS);
  });
  await search();
  return h("section", { class: "card" }, form, results);
}

/** @typedef {{hits: Hit[], more: boolean, suggestion: string | null, warnings: string[]}} Results */

/** @param {Record<string, string>} asked */
async function hits(asked) {
  if (!asked.q?.trim())
    return empty(
      "Search everything that was said.",
      'Try an identifier, an error, a "quoted phrase", or words with a date such as last week.',
    );
  /** @type {Results} */
  const results = await get("search", asked);
  return h("div", {}, results.warnings.map(problem), hitList(results, asked));
}

/**
 * @param {Results} results
 * @param {Record<string, string>} asked
 */
function hitList({ hits, more, suggestion }, asked) {
  const spelling = suggestion && `Did you mean: ${suggestion}`;
  if (hits.length === 0) return empty("Nothing found.", spelling ?? "Try other words, or loosen the filters.");
  const row = (/** @type {Hit} */ hit) => {
    const about = h(
      "span",
      { class: "about" },
      badge(hit.source),
      agentBadge(hit.agent),
      age(hit.timestamp),
      hit.session_title && h("span", { class: "faint" }, hit.session_title),
      asked.all && h("span", { class: "path" }, hit.project),
    );
    const snippet = h(
      "span",
      { class: "text" },
      hit.pieces.map(([text, isMatch]) => (isMatch ? h("mark", {}, text) : text)),
    );
    return h(
      "li",
      {},
      lazyDetails([about, snippet], () => conversation(hit.id)),
    );
  };
  return h(
    "div",
    {},
    h("p", { class: "faint" }, more ? `The best ${hits.length} hits` : count(hits.length, "hit")),
    spelling && h("p", { class: "faint" }, spelling),
    h("ul", { class: "hits" }, hits.map(row)),
  );
}

/** @param {string} id A hit's, or a transcript record's. */
export async function conversation(id) {
  /** @type {{id: string, turns: Turn[], resume: string | null}} */
  const expansion = await get("expand", { id });
  const turn = (/** @type {Turn} */ { id, kind, author, text, files }) =>
    h(
      "div",
      { class: `turn ${kind} ${id === expansion.id ? "own" : ""}` },
      h("strong", {}, kind === "message" ? (AUTHORS[author ?? ""] ?? "Claude") : kind),
      h(
        "div",
        {},
        h("p", { class: "text" }, text),
        files?.map((path) => h("p", { class: "path" }, path)),
      ),
    );
  return h(
    "div",
    { class: "turns" },
    expansion.turns.map(turn),
    expansion.resume && h("p", { class: "faint" }, "Resume: ", h("code", {}, expansion.resume)),
  );
}
