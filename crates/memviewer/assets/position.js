// Keeps the focus and the scroll position when a page is drawn again, or the user comes back to it.

import { byId } from "./dom.js";
import { keep, kept } from "./storage.js";

/** @typedef {{ids: string[], index: number}} Focus The ids of an element and of its list item, and its number. */

const view = byId("view");
const controls = () => /** @type {HTMLElement[]} */ ([...view.querySelectorAll("a, button, summary")].filter(isShown));
const isShown = (/** @type {Element} */ element) => element.checkVisibility();

/** @type {Focus | null} */
let lastFocus = null;

history.scrollRestoration = "manual";
view.addEventListener("focusin", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (target === view) return;
  lastFocus = { ids: [target.id, target.closest("li[id]")?.id ?? ""], index: controls().indexOf(target) };
});

/** Gives the focus back if a drawing took it. When its element is gone, the one in that place gets it. */
export function restoreFocus() {
  const active = document.activeElement;
  if (active && active !== document.body && active !== view && isShown(active)) return;
  const same = lastFocus?.ids.map((id) => document.getElementById(id)).find((one) => one && isShown(one));
  const all = controls();
  const target = same ?? (lastFocus && all[Math.min(lastFocus.index, all.length - 1)]);
  (target ?? view).focus({ preventScroll: true });
}

/** Replaces a part of the page. A field in which the user is typing keeps its focus and its caret. @type {(parent: HTMLElement, ...content: Node[]) => void} */
export function replaceKeepingCaret(parent, ...content) {
  /** @type {HTMLTextAreaElement | null} */
  const old = parent.querySelector("textarea:focus, input[type=search]:focus");
  parent.replaceChildren(...content);
  const own = /** @type {HTMLTextAreaElement | null} */ (old && document.getElementById(old.id));
  own?.focus({ preventScroll: true });
  if (old) own?.setSelectionRange(old.selectionStart, old.selectionEnd);
}

/** @param {string} page The address of the page that the user leaves. */
export function leave(page) {
  keep(`position ${page}`, { scroll: scrollY, focus: lastFocus });
}

/** @type {(page: string) => {scroll: number, focus: Focus | null} | null} */
const positionOn = (page) => kept(`position ${page}`);

/** @type {() => HTMLElement | null} */
const start = () => view.querySelector("[data-start]");

/** Focuses the element that a page starts at, unless the user comes back to another. @param {string} page */
export function focusStart(page) {
  if (!positionOn(page)?.focus || document.activeElement?.closest("nav")) start()?.focus({ preventScroll: true });
}

/** Goes to where the user was on this page, or else to its start. @param {string} page */
export function arrive(page) {
  const saved = positionOn(page);
  scrollTo(0, saved?.scroll ?? 0);
  if (!saved && (start()?.getBoundingClientRect().bottom ?? 0) > innerHeight) start()?.scrollIntoView();
  if (view.contains(document.activeElement) && document.activeElement !== view) return;
  lastFocus = saved?.focus ?? null;
  focusStart(page);
  restoreFocus();
}
