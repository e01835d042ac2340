// Shows the turns of a conversation, and the few around a hit or a quotation.

import { get, tell } from "./api.js";
import { age, button, clock, dayOf, h, hint } from "./dom.js";
import { lazyFold } from "./fold.js";
import { formatted } from "./markdown.js";
import { entryAddress, pageAddress } from "./place.js";

/** @typedef {{id: string, kind: string, role?: string, author?: string, timestamp: string, project: string, text: string, markdown?: import("./markdown.js").Markdown, is_entry: boolean, files?: string[]}} Turn */
/** @typedef {{message_id: string, said_at: string, said_by_user: boolean, evidence: string}} Origin */

/** @type {Record<string, string>} */
const AUTHORS = {
  typed: "You",
  pasted: "Pasted or approved",
  relayed: "Relayed",
  program: "A program's prompt",
  machine: "Automatic",
};
/** @type {Record<string, string>} */
const ASSISTANTS = { codex: "Codex", gemini: "Gemini" };
/** @type {Record<string, string>} */
const KINDS = { command: "Ran", memory: "Memory", journal: "Journal", session: "Notes", archive: "Archive" };

/** @type {(turn: Turn, agent?: string) => HTMLElement} */
export function turn({ kind, role, author, timestamp, project, text, markdown, files }, agent = "") {
  const isMessage = kind === "message";
  const edited = kind === "command" && text.match(/^edited (.*)$/)?.[1].replace(`${project}/`, "");
  const name = isMessage ? (AUTHORS[author ?? ""] ?? ASSISTANTS[agent] ?? "Claude") : edited ? "Edited" : KINDS[kind];
  return h(
    "div",
    { class: `turn ${role === "user" ? "user" : ""}` },
    h(
      "div",
      { class: "who" },
      h("strong", {}, name),
      isMessage && h("time", { datetime: timestamp }, clock(timestamp)),
    ),
    h(
      "div",
      {},
      markdown ? formatted(markdown) : h("p", { class: "command" }, edited || text),
      files?.map((path) => h("p", { class: "path" }, path)),
    ),
  );
}

/** @type {(command: string, id: string) => HTMLElement} */
export function resumeButton(command, id) {
  const copy = () =>
    navigator.clipboard.writeText(command).then(
      () => tell(`Copied: ${command}`),
      () => tell(`The browser did not allow copying. The command is: ${command}`),
    );
  return button("Copy resume command", copy, { id: `resume-${id}`, class: "quiet", title: command });
}

/** @param {string} id A hit's, or a transcript record's. */
export async function around(id) {
  /** @type {{id: string, turns: Turn[], session: {id: string, agent: string} | null, resume: string | null}} */
  const { id: own, turns, session, resume } = await get("expand", { id });
  const hit = turns.find((one) => one.id === own);
  const shown = turns.map((one) => {
    const element = turn(one, session?.agent);
    element.classList.toggle("own", one === hit);
    return element;
  });
  const at = hit?.role ? own : hit ? dayOf(hit.timestamp) : null;
  const whole = session && pageAddress({ view: "Sessions", session: session.id, at });
  return h(
    "div",
    { class: "turns inset" },
    shown,
    h(
      "div",
      { class: "actions" },
      hit?.is_entry && h("a", { href: entryAddress(own), id: `open-${id}` }, "Open the entry"),
      whole && h("a", { href: whole, id: `whole-${id}` }, "Read the whole session"),
      resume && resumeButton(resume, id),
    ),
  );
}

/** Shows the words that something was learnt from. @type {(origin: Origin, name: string) => Promise<HTMLElement>} */
export const evidence = async (origin, name) =>
  h(
    "div",
    {},
    h("blockquote", { class: "text" }, origin.evidence),
    hint(origin.said_by_user ? "You said this " : "Quoted from the conversation, ", age(origin.said_at), "."),
    await lazyFold(`source-${name}`, ["Show the conversation"], () => around(origin.message_id)),
  );
