// Talks to the viewer's server.

import { button, byId } from "./dom.js";

const token = new URLSearchParams(location.search).get("token") ?? "";

/** The view and the project are in the address, so that reloading and going back work. */
export const place = () => new URLSearchParams(location.hash.slice(1));

export const shownProject = () => place().get("project") ?? "";

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   * @param {{id: string, text: string} | null} now After a conflict, the entry as it stands.
   */
  constructor(message, status, now) {
    super(message.charAt(0).toUpperCase() + message.slice(1));
    this.status = status;
    this.now = now;
  }
}

/** @type {(path: string, options: RequestInit) => Promise<any>} */
async function send(path, options) {
  const headers = { "x-memcore-token": token, "content-type": "application/json" };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The viewer has stopped. Run claude-memory ui again.");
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
 * Makes a change, says what came of it, and has the view drawn again.
 * @param {string} project The one whose entry or change was shown. The address may name another by now.
 * @param {{action: string} & Record<string, unknown>} request
 */
export async function change(project, request) {
  /** @type {{change: number | null, lines: {verb: string}[], messages?: string[]}} */
  const outcome = await send("change", { method: "POST", body: JSON.stringify({ ...request, project }) });
  const verb = outcome.lines[0]?.verb;
  const done = verb ? `${verb.charAt(0).toUpperCase()}${verb.slice(1)}.` : "Nothing needed changing.";
  tell(outcome.messages?.join(" ") ?? done);
  const undo = () => change(project, { action: "undo", change: outcome.change }).catch((error) => tell(error.message));
  if (verb && outcome.change && request.action !== "undo") byId("status").append(button("Undo", undo, "quiet"));
  dispatchEvent(new Event("memory-changed"));
}

/** @param {string} message */
export function tell(message) {
  byId("status").replaceChildren(message);
}
