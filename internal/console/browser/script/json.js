/* exported asJSON */
/**
 * Returns a script's value, which is `this`, as JSON. It keeps what JSON.stringify alone would lose
 * or throw on: elements, errors, sets, maps and cycles.
 * @this {unknown}
 */
async function asJSON() {
  "use strict";
  /** @type {unknown[]} */
  const ancestors = [];
  /**
   * @this {unknown}
   * @param {string} _
   * @param {unknown} item
   */
  function replacer(_, item) {
    // Here `this` is the parent of the item, so whatever follows it in the list has been finished.
    ancestors.length = ancestors.indexOf(this) + 1;
    if (item instanceof Element) return item.outerHTML;
    if (item instanceof Node) return item.textContent;
    if (item instanceof Error || ["bigint", "function", "symbol"].includes(typeof item)) return String(item);
    if (typeof item !== "object" || item === null) return item;
    if (ancestors.includes(item)) return "[circular]";
    const isCollection = [Set, Map, NodeList, HTMLCollection].some((type) => item instanceof type);
    const result = isCollection ? Array.from(/** @type {Iterable<unknown>} */ (item)) : item;
    ancestors.push(item, result);
    return result;
  }
  return JSON.stringify((await this) ?? null, replacer);
}
