// Talks to the viewer's server.

import { button, byId, capitalised } from "./dom.js";
import { NO_ENTRY, amend, shownProject } from "./place.js";
import { restoreFocus } from "./position.js";

/** @typedef {{action: string} & Record<string, unknown>} Request */
/** @typedef {{change?: number | null, lines?: {verb: string, id: string}[], messages?: string[]}} Outcome */

const token = new URLSearchParams(location.search).get("token") ?? "";

/** @type {Record<string, string>} */
const DONE = { forgot: "Forgotten.", confirmed: "Memory has that already." };

/** @type {() => Promise<unknown>} */
export let redraw = () => Promise.resolve();

/** Says what draws the page again after a change. @param {typeof redraw} draw */
export const afterChanges = (draw) => (redraw = draw);

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   * @param {{id: string, text: string} | null} now After a conflict, the entry as it stands.
   */
  constructor(message, status, now) {
    super(capitalised(message));
    this.status = status;
    this.now = now;
  }
}

/** @type {(path: string, options: RequestInit) => Promise<any>} */
async function send(path, options) {
  const headers = { "x-memcore-token": token, "content-type": "application/json" };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The viewer has stopped. Copy any text that you have not saved, then run claude-memory ui again.");
  });
  if (response.ok) return response.json();
  const isJson = response.headers.get("content-type") === "application/json";
  const body = isJson ? await response.json() : { error: await response.text(), now: null };
  throw new Refusal(body.error, response.status, body.now);
}

/** @type {(route: string, parameters?: Record<string, string>) => Promise<any>} */
export const get = (route, parameters = {}) =>
  send(`${route}?${new URLSearchParams({ project: shownProject(), ...parameters })}`, {});

/**
 * Makes a change, draws the page again, and says what came of it.
 * @param {string} project The one whose entry or change was shown. The address may name another by now.
 * @param {Request} request
 * @param {{done?: string, then?: (outcome: Outcome) => unknown}} [options] `then` runs before the drawing.
 */
export async function change(project, request, { done, then } = {}) {
  /** @type {Outcome} */
  const outcome = await send("change", { method: "POST", body: JSON.stringify({ ...request, project }) }).catch(
    (error) => {
      // The bar still tells of an earlier change, which would read as the outcome of this one.
      tell("");
      throw error;
    },
  );
  then?.(outcome);
  await redraw();
  const verb = outcome.lines?.[0]?.verb;
  const usual = done ?? (verb ? (DONE[verb] ?? `${capitalised(verb)}.`) : "Nothing needed changing.");
  const isUndo = request.action === "undo";
  tell([isUndo ? [] : usual, outcome.messages ?? []].flat().join(" "));
  const number = outcome.change;
  if (verb && number && !isUndo) {
    const attributes = { id: "undo-last", class: "quiet", title: "Ctrl+Z", "aria-keyshortcuts": "Control+Z" };
    byId("status").append(button("Undo", () => undo(project, number), attributes));
  }
}

/** Closes the open entry too, since the undo may give it another id. @type {(project: string, number: number) => Promise<void>} */
export const undo = (project, number) =>
  change(project, { action: "undo", change: number }, { then: () => amend(NO_ENTRY) }).catch(tellError);

/** @param {string} message */
export function tell(message) {
  const hadFocus = byId("status").contains(document.activeElement);
  byId("status").replaceChildren(message);
  if (hadFocus) restoreFocus();
}

/** @param {Error} error */
export const tellError = (error) => tell(error.message);
