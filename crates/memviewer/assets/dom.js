// Builds the page. Strings only ever become text nodes, so stored text cannot become markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | ((event: Event) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function is a listener for the event of that name.
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * A button that ignores presses until its work is done. It is not disabled meanwhile, which would take its focus.
 * @param {string} label
 * @param {() => unknown} work
 * @param {Attributes} [attributes]
 */
export function button(label, work, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", async () => {
    if (element.ariaDisabled) return;
    element.ariaDisabled = "true";
    try {
      await work();
    } finally {
      element.ariaDisabled = null;
    }
  });
  return element;
}

/** Makes Ctrl+Enter in a text field press a button. @type {(field: HTMLElement, pressed: HTMLElement) => void} */
export const submitsWith = (field, pressed) =>
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) pressed.click();
  });

/** @type {(attributes: Attributes, options: Record<string, string>, chosen: string) => HTMLSelectElement} */
export const select = (attributes, options, chosen) =>
  h(
    "select",
    attributes,
    Object.entries(options).map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );

/** @type {(title: string, ...children: (Child | Child[])[]) => HTMLElement} */
export const card = (title, ...children) => h("section", { class: "card" }, h("h2", {}, title), ...children);

/** @type {(...children: (Child | Child[])[]) => HTMLElement} */
export const hint = (...children) => h("p", { class: "faint" }, ...children);

/** @type {(label: string, headings: string[], rows: HTMLElement[]) => HTMLElement} */
export function table(label, headings, rows) {
  const cells = headings.map((name) => h("th", { scope: "col" }, name));
  const whole = h("table", { class: "figures" }, h("thead", {}, h("tr", {}, cells)), h("tbody", {}, rows));
  return h("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label }, whole);
}

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(text: string, kind?: string) => HTMLElement} */
export const badge = (text, kind = "") => h("span", { class: `badge ${kind}` }, text);

/** @type {(title: string, advice: string) => HTMLElement} */
export const empty = (title, advice) => h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, advice));

/** @param {unknown} error */
export const problem = (error) =>
  h("p", { class: "problem", role: "alert" }, error instanceof Error ? error.message : String(error));

/** @type {(number: number, one: string, many?: string) => string} */
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

/** @param {string | null} time */
export function age(time) {
  if (!time) return h("span", { class: "faint" }, "age unknown");
  const midnight = (/** @type {Date} */ date) => new Date(date).setHours(0, 0, 0, 0);
  const days = Math.max(0, Math.round((midnight(new Date()) - midnight(new Date(time))) / 86_400_000));
  const format = new Intl.RelativeTimeFormat("en", { numeric: days < 2 ? "auto" : "always" });
  const text =
    days < 14
      ? format.format(-days, "day")
      : days < 60
        ? format.format(-Math.floor(days / 7), "week")
        : format.format(-Math.floor(days / 30), "month");
  return h("time", { class: "faint", datetime: time, title: new Date(time).toLocaleString() }, text);
}

/** Gives the local date of a time as `2026-03-04`. @param {string | Date} time */
export function dayOf(time) {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** @param {string} day As `2026-03-04`. */
export const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString("en", { dateStyle: "full" });

/** @param {string} time */
export const clock = (time) => new Date(time).toLocaleTimeString("en", { timeStyle: "short", hourCycle: "h23" });

/** Names a session's agent, unless it is Claude Code. @param {string | null} agent */
export const agentBadge = (agent) => (agent === "codex" ? badge("Codex") : agent === "gemini" && badge("Gemini CLI"));
