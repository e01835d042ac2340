// Parts of a page that open and close. The address lists the open ones.

import { h, problem } from "./dom.js";
import { amend, field } from "./place.js";

/** @typedef {import("./dom.js").Child} Child */

const openNames = () => field("open").split(" ").filter(Boolean);

/**
 * @param {string} name Is unique on the page, and has no space.
 * @param {Child[]} summary
 * @param {...(Child | Child[])} body
 */
export function fold(name, summary, ...body) {
  const heading = h("summary", { id: `fold-${name}` }, summary);
  const details = h("details", { open: openNames().includes(name) }, heading, ...body);
  // The event `toggle` would come later, and also when it was not the user who opened it.
  heading.addEventListener("click", () => {
    const others = openNames().filter((other) => other !== name);
    amend({ open: (details.open ? others : [...others, name]).join(" ") });
  });
  return details;
}

/**
 * A fold whose body is fetched when it is first open.
 * @param {string} name
 * @param {Child[]} summary
 * @param {() => Promise<Node>} load
 */
export async function lazyFold(name, summary, load) {
  const details = fold(name, summary);
  const fill = async () => details.append(await load().catch(problem));
  if (details.open) await fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}
