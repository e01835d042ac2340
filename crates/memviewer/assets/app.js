// The frame: it draws the view that the address names, and has the tabs, the theme and the keys.

import { afterChanges } from "./api.js";
import { briefView } from "./brief.js";
import { badge, byId, h } from "./dom.js";
import { failure } from "./editor.js";
import { drawEntry } from "./entry.js";
import "./guards.js";
import { historyView } from "./history.js";
import { memoryView } from "./memory.js";
import { NO_ENTRY, address, amend, field, pageAddress, shownProject } from "./place.js";
import { arrive, focusStart, leave, replaceKeepingCaret, restoreFocus } from "./position.js";
import { listProjects, markProject, projectList } from "./projects.js";
import { proposals, reviewView } from "./review.js";
import { rulesView } from "./rules.js";
import { searchView } from "./search.js";
import { sessionsView } from "./sessions.js";
import { keep, kept, keysStartingWith } from "./storage.js";
import { usageView } from "./usage.js";

/** @type {Map<string, (showEarly: (page: HTMLElement) => void) => Promise<HTMLElement>>} */
const views = new Map([
  ["Memory", memoryView],
  ["Review", reviewView],
  ["Rules", rulesView],
  ["Search", searchView],
  ["Sessions", sessionsView],
  ["Changes", historyView],
  ["Brief", briefView],
  ["Usage", usageView],
]);
/** The fields that mean nothing in another project. */
const NOTHING_OPEN = { ...NO_ENTRY, session: null, at: null, open: null };

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const main = byId("view");
const viewName = () => (views.has(field("view")) ? field("view") : "Memory");
/** The address without the dialog's entry. */
const page = () => address(NO_ENTRY);
const drafts = () => JSON.stringify(keysStartingWith("draft ").sort().map(kept));
let [shownPage, shownDrafts, drawings] = [page(), "", 0];

/** Each tab leads back to where the user left it. */
function linkTabs() {
  keep(`tab ${viewName()}`, { project: shownProject(), address: page() });
  for (const view of views.keys()) {
    const last = kept(`tab ${view}`) ?? { project: shownProject(), address: pageAddress({ view }) };
    const isCurrent = view === viewName();
    const startsOver = last.project !== shownProject() || (isCurrent && field("session"));
    const tab = byId(`tab-${view}`);
    tab.setAttribute(
      "href",
      startsOver ? address({ ...NOTHING_OPEN, project: shownProject() }, last.address) : last.address,
    );
    tab.ariaCurrent = isCurrent ? "page" : null;
  }
}

/** @param {boolean} isNewPage Otherwise it is the same page, after a change. */
async function drawView(isNewPage) {
  const [name, drawing, scroll] = [viewName(), ++drawings, scrollY];
  // A slower, older drawing must not cover a newer one.
  const isLatest = () => drawing === drawings;
  /** @param {HTMLElement} content */
  function show(content) {
    if (!isLatest() || content.isConnected) return;
    replaceKeepingCaret(main, content);
  }
  /** @param {HTMLElement} content */
  function showEarly(content) {
    show(content);
    if (isNewPage) focusStart(page());
  }
  [main.ariaBusy, shownDrafts] = ["true", drafts()];
  const content = await (views.get(name) ?? memoryView)(showEarly).catch(failure);
  if (!isLatest()) return;
  const wasShownEarly = content.isConnected;
  show(content);
  [main.dataset.shows, main.ariaBusy] = [name, null];
  if (isNewPage) return arrive(page());
  if (wasShownEarly) scrollTo(0, scroll);
  restoreFocus();
}

function follow() {
  const isNewPage = page() !== shownPage;
  if (isNewPage) {
    leave(shownPage);
    byId("status").replaceChildren();
    markProject();
    countProposals().catch(() => {});
  }
  shownPage = page();
  linkTabs();
  drawEntry();
  // The list of entries marks those that were left with an edit.
  if (isNewPage || (viewName() === "Memory" && drafts() !== shownDrafts)) drawView(isNewPage);
}

/** @param {string | null} theme */
function useTheme(theme) {
  const isDark = theme ? theme === "dark" : prefersDark.matches;
  if (theme) document.documentElement.dataset.theme = theme;
  byId("theme").textContent = isDark ? "Light" : "Dark";
  byId("theme").onclick = () => {
    sessionStorage.setItem("theme", isDark ? "light" : "dark");
    useTheme(sessionStorage.getItem("theme"));
  };
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  if (event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea")) return;
  const hasModifier = event.ctrlKey || event.metaKey;
  if (event.key === "z" && hasModifier) document.getElementById("undo-last")?.click();
  if (event.key !== "/" || hasModifier || field("entry")) return;
  event.preventDefault();
  // At once and not on `hashchange`, so that the next key already goes into the field.
  if (viewName() !== "Search") history.pushState(null, "", byId("tab-Search").getAttribute("href"));
  follow();
  const query = /** @type {HTMLInputElement} */ (byId("q"));
  query.focus();
  query.select();
}

async function countProposals() {
  const project = shownProject();
  const waiting = (await proposals()).proposals.length;
  if (project === shownProject())
    byId("tab-Review").replaceChildren("Review ", waiting > 0 ? badge(`${waiting}`, "accent") : "");
}

// The view shows any failure of these.
const updateFrame = () => Promise.allSettled([listProjects(), countProposals()]);

byId("views").append(...[...views.keys()].map((view) => h("a", { id: `tab-${view}` }, view)));
projectList.addEventListener(
  "change",
  () => (location.hash = address({ ...NOTHING_OPEN, project: projectList.value })),
);
addEventListener("hashchange", follow);
addEventListener("address-amended", () => {
  shownPage = page();
  linkTabs();
});
addEventListener("list-outdated", () => drawView(false));
prefersDark.addEventListener("change", () => useTheme(sessionStorage.getItem("theme")));
addEventListener("pagehide", () => leave(shownPage));
addEventListener("keydown", shortcut);
afterChanges(() => Promise.all([drawView(false), drawEntry(), updateFrame()]));

useTheme(sessionStorage.getItem("theme"));
// The address must never be a bare `#`, at which a browser scrolls to the top.
amend({ view: viewName() });
await updateFrame();
await drawView(true);
drawEntry();
