// The list of projects.

import { get } from "./api.js";
import { byId, h } from "./dom.js";
import { shownProject } from "./place.js";

/** @typedef {import("./memory.js").Size} Size */
/** @typedef {{key: string, name: string, root: string, size: Size}} Project */

export const projectList = /** @type {HTMLSelectElement} */ (byId("project"));

/** @type {Project[]} */
let projects = [];

/** Returns nothing for the project that is shown. @param {string} root */
export const keyOfOtherProject = (root) =>
  projects.find((project, at) => project.root === root && at !== projectList.selectedIndex)?.key;

export async function listProjects() {
  /** @type {{limit: Size, projects: Project[]}} */
  const list = await get("projects");
  projects = list.projects;
  const options = projects.map(({ key, name, root, size }, at) => {
    const full = Math.round(100 * Math.max(size.lines / list.limit.lines, size.chars / list.limit.chars));
    const isShared = projects.filter((other) => other.name === name).length > 1;
    return h("option", { value: at === 0 ? "" : key, title: root }, `${isShared ? root : name} · ${full}% full`);
  });
  projectList.replaceChildren(...options);
  markProject();
}

export function markProject() {
  const at = projects.findIndex((project) => project.key === shownProject());
  projectList.selectedIndex = Math.max(at, 0);
}
