// The project's sessions by day. A session is listed on each day on which it was active.

import { get } from "./api.js";
import { agentBadge, badge, card, clock, count, dayName, dayOf, empty, h, hint, problem } from "./dom.js";
import { address, amend, field } from "./place.js";
import { sessionView } from "./session.js";
import { resumeButton } from "./turns.js";

/** @typedef {import("./session.js").Session} Session */

const FIRST_YEAR = "2000";

export async function sessionsView() {
  if (field("session")) return sessionView(field("session"));
  const list = h("div", {}, await days());
  const date = h("input", { type: "date", id: "until", value: field("until"), max: "9999-12-31" });
  date.addEventListener("change", async () => {
    // A year passes through 0002 and 0020 while it is typed.
    if (date.value && date.value < FIRST_YEAR) return;
    const asked = date.value;
    amend({ until: asked });
    const found = await days().catch(problem);
    if (asked === date.value) list.replaceChildren(found);
  });
  const page = card("Sessions", list);
  list.before(h("label", { class: "beside faint" }, "Go to a date ", date));
  return page;
}

async function days() {
  const until = field("until");
  /** @type {{days: string[], sessions: Session[], older: string | null, warnings: string[]}} */
  const { days, sessions, older, warnings } = await get("days", until ? { until } : {});
  const day = (/** @type {string} */ day) => [
    h("h3", {}, dayName(day)),
    h(
      "ul",
      { class: "steps" },
      sessions.filter((session) => session.days.includes(day)).map((session) => row(session, day)),
    ),
  ];
  const none = until
    ? empty("No session is that old.", "Choose a later date.")
    : empty("No sessions yet.", "Work with Claude Code in this project, and they will be listed here.");
  return h(
    "div",
    {},
    warnings.map(problem),
    days.length === 0 ? none : until && days[0] !== until && hint(`There was no session on ${dayName(until)}.`),
    days.flatMap(day),
    h(
      "div",
      { class: "actions" },
      until && h("a", { href: address({ until: null }), id: "newest" }, "Newest sessions"),
      older && h("a", { href: address({ until: older }), id: "older" }, "Older sessions"),
    ),
  );
}

/** @type {(session: Session, day: string) => HTMLElement} */
function row({ id, title, agent, branch, started, ended, days, messages, files, left_off, resume }, day) {
  const [isFirst, isLast] = [dayOf(started) === day, dayOf(ended) === day];
  const href = address({ session: id, at: isFirst ? null : day, open: null });
  const times = [isFirst && `from ${clock(started)}`, isLast && `until ${clock(ended)}`];
  const facts = [
    times.filter(Boolean).join(" "),
    days.length > 1 && `day ${days.indexOf(day) + 1} of ${days.length}`,
    count(messages, "message"),
    files.length > 0 && `${count(files.length, "file")} edited`,
  ];
  return h(
    "li",
    {},
    h(
      "div",
      { class: "spread" },
      h("a", { href, class: "title", id: `session-${day}-${id}` }, title),
      resume && resumeButton(resume, `${day}-${id}`),
    ),
    h("p", { class: "about faint" }, facts.filter(Boolean).join(" · "), agentBadge(agent), branch && badge(branch)),
    isLast && left_off && h("p", { class: "text" }, h("span", { class: "faint" }, "Left off: "), left_off),
  );
}
