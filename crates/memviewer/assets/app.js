// The frame: the project list, the views, the theme and the keys.

import { get, place } from "./api.js";
import { briefView } from "./brief.js";
import { byId, h, problem } from "./dom.js";
import { historyView } from "./history.js";
import { memoryView } from "./memory.js";
import { searchView } from "./search.js";
import { sessionsView } from "./sessions.js";
import { usageView } from "./usage.js";

/** @type {Map<string, () => Promise<Node>>} */
const views = new Map([
  ["Memory", memoryView],
  ["Search", searchView],
  ["Sessions", sessionsView],
  ["Changes", historyView],
  ["Brief", briefView],
  ["Usage", usageView],
]);
const projects = /** @type {HTMLSelectElement} */ (byId("project"));
let drawings = 0;

/** @param {Record<string, string>} changed */
const address = (changed) => `#${new URLSearchParams({ ...Object.fromEntries(place()), ...changed })}`;

async function draw() {
  const [name, drawing] = [place().get("view") ?? "Memory", ++drawings];
  const links = [...views.keys()].map((view) =>
    h("a", { href: address({ view }), id: `view-${view}`, "aria-current": view === name && "page" }, view),
  );
  const focused = document.activeElement?.id;
  byId("views").replaceChildren(...links);
  projects.value = place().get("project") ?? projects.options[0]?.value ?? "";
  const content = await (views.get(name) ?? memoryView)().catch(problem);
  // A slower, older drawing must not cover a newer one.
  if (drawing !== drawings) return;
  byId("view").replaceChildren(content);
  byId("view").dataset.shows = name;
  const autofocus = byId("view").querySelector("input");
  (autofocus ?? (focused ? document.getElementById(focused) : null))?.focus();
}

async function listProjects() {
  /** @typedef {import("./memory.js").Size} Size */
  /** @type {{limit: Size, projects: {key: string, name: string, root: string, size: Size}[]}} */
  const list = await get("projects");
  const options = list.projects.map(({ key, name, root, size }) => {
    const full = Math.round(100 * Math.max(size.lines / list.limit.lines, size.chars / list.limit.chars));
    const isShared = list.projects.filter((other) => other.name === name).length > 1;
    return h("option", { value: key, title: root }, `${isShared ? root : name} · ${full}% full`);
  });
  projects.replaceChildren(...options);
  projects.value = place().get("project") ?? list.projects[0].key;
}

/** @param {string | null} theme */
function useTheme(theme) {
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  if (theme) document.documentElement.dataset.theme = theme;
  byId("theme").textContent = isDark ? "Light" : "Dark";
  byId("theme").onclick = () => {
    sessionStorage.setItem("theme", isDark ? "light" : "dark");
    useTheme(sessionStorage.getItem("theme"));
  };
}

// The view shows the same failure.
const refresh = () => Promise.all([draw(), listProjects().catch(() => {})]);

projects.addEventListener("change", () => (location.hash = address({ project: projects.value })));
addEventListener("hashchange", () => {
  byId("status").replaceChildren();
  draw();
});
addEventListener("memory-changed", refresh);
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select, dialog *");
  if (event.key !== "/" || isTyping) return;
  event.preventDefault();
  location.hash = address({ view: "Search" });
  byId("view").querySelector("input")?.focus();
});
useTheme(sessionStorage.getItem("theme"));
refresh();
