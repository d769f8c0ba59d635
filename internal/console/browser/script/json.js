/* exported asJSON */
/**
 * Gives a script's value, which is `this`, as JSON, also where JSON.stringify alone would lose it.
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
  function plain(_, item) {
    ancestors.length = ancestors.indexOf(this) + 1;
    if (item instanceof Element) return item.outerHTML;
    if (item instanceof Node) return item.textContent;
    if (item instanceof Error || ["bigint", "function", "symbol"].includes(typeof item)) return String(item);
    if (typeof item !== "object" || item === null) return item;
    if (ancestors.includes(item)) return "[circular]";
    const listed = item instanceof Set || item instanceof Map || item instanceof NodeList || item instanceof HTMLCollection;
    const result = listed ? Array.from(/** @type {Iterable<unknown>} */ (item)) : item;
    ancestors.push(item, result);
    return result;
  }
  return JSON.stringify((await this) ?? null, plain);
}
