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

/** @type {(label: string, click: () => unknown, kind?: string) => HTMLButtonElement} */
export const button = (label, click, kind = "") => h("button", { type: "button", class: kind, click }, label);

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

/**
 * A `details` element whose body is fetched when it is first opened.
 * @param {(Child | Child[])[]} summary
 * @param {() => Promise<Node>} load
 */
export function lazyDetails(summary, load) {
  const details = h("details", {}, h("summary", {}, ...summary));
  details.addEventListener("toggle", async () => details.append(await load().catch(problem)), { once: true });
  return details;
}

/** Names a session's agent, unless it is Claude Code. @param {string | null} agent */
export const agentBadge = (agent) => (agent === "codex" ? badge("Codex") : agent === "gemini" && badge("Gemini CLI"));
