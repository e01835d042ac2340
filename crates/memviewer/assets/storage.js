// Keeps small values for as long as the browser's tab lives, also over a reload.

/** @type {(key: string) => any} */
export const kept = (key) => JSON.parse(sessionStorage.getItem(key) ?? "null");

/** @type {(key: string, value: unknown) => void} */
export function keep(key, value) {
  if (value === null) sessionStorage.removeItem(key);
  else sessionStorage.setItem(key, JSON.stringify(value));
}

/** @param {string} start */
export const keysStartingWith = (start) => Object.keys(sessionStorage).filter((key) => key.startsWith(start));
