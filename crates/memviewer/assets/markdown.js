// Builds formatted text from the tree that the server has parsed. The tree has only harmless elements and no markup.

import { h } from "./dom.js";

/** @typedef {(string | {tag: keyof HTMLElementTagNameMap, href?: string, start?: number, children: Markdown})[]} Markdown */

/**
 * @param {Markdown} tree
 * @param {{links?: boolean}} [options] Inside a link there can be no other.
 */
export function formatted(tree, { links = true } = {}) {
  /** @type {(node: Markdown[number]) => Node | string} */
  function build(node) {
    if (typeof node === "string") return node;
    const { tag, href, start, children } = node;
    if (!href) return h(tag, { start: start ?? false }, children.map(build));
    if (!links) return h("cite", {}, children.map(build));
    return h("a", { href, title: href, target: "_blank", rel: "noreferrer" }, children.map(build));
  }
  return h("div", { class: "markdown" }, tree.map(build));
}
