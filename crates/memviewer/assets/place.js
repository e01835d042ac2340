// The address holds the user's place, so that Back, Forward and a reload return to it.

/** @typedef {Record<string, string | null>} Fields A field that is empty or null is left out. */

/** The fields that name the entry in the dialog. The page behind it does not depend on them. */
export const NO_ENTRY = { entry: null, copy: null, of: null };

export const place = () => new URLSearchParams(location.hash.slice(1));

/** @param {string} name */
export const field = (name) => place().get(name) ?? "";

/** The key of the project. It is empty for the one that the viewer was started in. */
export const shownProject = () => field("project");

/** @type {(changed: Fields, from?: string) => string} */
export function address(changed, from = location.hash) {
  const fields = new URLSearchParams(from.slice(1));
  for (const [name, value] of Object.entries(changed)) {
    if (value) fields.set(name, value);
    else fields.delete(name);
  }
  return `#${fields}`;
}

/** The address of another page of this project. @param {Fields} fields */
export const pageAddress = (fields) => address({ project: shownProject(), ...fields }, "");

/** @type {(id: string, copy?: number, project?: string) => string} */
export const entryAddress = (id, copy, project) =>
  address({ entry: id, copy: copy ? String(copy) : null, of: project ?? null });

/** Notes what the page shows already, such as a filter. Back does not stop there. @param {Fields} changed */
export function amend(changed) {
  history.replaceState(null, "", address(changed));
  dispatchEvent(new Event("address-amended"));
}
