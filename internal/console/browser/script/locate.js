/* exported locate, nearMisses */
// These functions find the elements that a locator means. locator.go has its syntax.

/**
 * @typedef {object} Wording What a text must be like.
 * @property {"equal" | "whole" | "part" | "regex"} how
 * @property {string} text
 * @property {string} flags
 *
 * @typedef {object} Step
 * @property {"css" | "text" | "role" | "label" | "placeholder" | "nth"} kind
 * @property {string} value The selector, the role or the number.
 * @property {Wording} [wording]
 */

const controlSelector = "button, input, select, textarea, summary, [contenteditable], " +
  "[role=button], [role=checkbox], [role=radio], [role=switch], [role=tab], [role^=menuitem], [role=option], " +
  "[role=combobox], [role=textbox], [role=link]";

/**
 * Works like querySelectorAll, but also looks into open shadow roots.
 * @param {string} selector
 */
function queryAll(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
  } catch {
    throw new Error(`${JSON.stringify(selector)} is not a CSS selector, nor like text=Save or role=button[name='Save']`);
  }
  return everyElement().filter((element) => element.matches(selector));
}

/**
 * Returns the tests for a text, the closest first. A later one counts only if nothing passes those before it.
 * @param {Wording} wording
 * @param {boolean} acting An action never settles for a part of a text, since "Don't save" is not "Save".
 * @returns {((text: string) => boolean)[]}
 */
function textTests({ how, text, flags }, acting) {
  if (how === "regex") {
    const pattern = new RegExp(text, flags);
    return [(found) => found.search(pattern) >= 0];
  }
  const wanted = oneLine(text);
  const lower = wanted.toLowerCase();
  /** @param {string} found */
  const equal = (found) => found === wanted;
  /** @param {string} found */
  const part = (found) => found.toLowerCase().includes(lower);
  /** @param {string} found */
  const decorated = (found) => part(found) && !/[\p{L}\p{N}]/u.test(found.toLowerCase().replace(lower, ""));
  return { equal: [equal], part: [part], whole: acting ? [equal, decorated] : [equal, decorated, part] }[how];
}

/**
 * Keeps the elements that a person could use: those that are visible, and not behind a modal dialog.
 * @param {Element[]} elements
 */
function reachable(elements) {
  const modals = queryAll("dialog:modal");
  return elements.filter((element) =>
    isVisible(element) &&
    !isInside(element, (outer) => outer.hasAttribute("inert")) &&
    (modals.length === 0 || isInside(element, (outer) => modals.includes(outer))));
}

/**
 * Keeps the elements that hold none of the others.
 * @param {Element[]} elements
 */
function innermost(elements) {
  const kept = new Set(elements);
  for (const element of elements) {
    for (let outer = parentOf(element); outer; outer = parentOf(outer)) kept.delete(outer);
  }
  return [...kept];
}

/** @param {string} role */
const withRole = (role) => reachable(everyElement().filter((element) => roleOf(element) === role))
  .filter((element) => !isInside(element, (outer) => outer.matches("[aria-hidden=true]")));

/**
 * For each kind of step, the elements that it chooses from, and the text by which it does.
 * @type {Record<Exclude<Step["kind"], "nth">, [(value: string) => Element[], (element: Element) => string]>}
 */
const stepKinds = {
  css: [queryAll, shownText],
  text: [() => reachable(everyElement()), shownText],
  role: [withRole, nameOf],
  label: [() => reachable(everyElement()), labelOf],
  placeholder: [() => reachable(queryAll("[placeholder]")), (field) => oneLine(field.getAttribute("placeholder"))],
};

/**
 * Returns the elements that a locator means. Each step looks inside those of the step before it.
 * @param {Step[]} steps
 * @param {boolean} acting
 */
function locate(steps, acting = false) {
  /** @type {Element[] | undefined} */
  let found;
  for (const { kind, value, wording } of steps) {
    if (kind === "nth") {
      const element = found?.at(Number(value));
      found = element ? [element] : [];
      continue;
    }
    const [list, textOfElement] = stepKinds[kind];
    const scopes = found && new Set(found);
    found = list(value).filter((element) => !scopes || isInside(parentOf(element), (outer) => scopes.has(outer)));
    if (wording) {
      const pool = found;
      const passing = textTests(wording, acting).map((test) => pool.filter((element) => test(textOfElement(element))));
      found = passing.find((elements) => elements.length > 0) ?? [];
    }
    if (kind === "text") found = innermost(found);
  }
  return found ?? [];
}

/**
 * Returns what may have been meant by a locator that finds nothing: the elements that have a part of its text,
 * else those of its role, else all controls.
 * @param {Step[]} steps
 */
function nearMisses(steps) {
  const last = /** @type {Step} */ (steps.at(-1));
  /** @type {Wording | undefined} */
  const wording = last.wording && { ...last.wording, how: last.wording.how === "regex" ? "regex" : "part" };
  const guesses = [
    locate([...steps.slice(0, -1), { ...last, wording }]).filter(isVisible),
    last.kind === "role" ? withRole(last.value) : [],
    reachable(queryAll(`${controlSelector}, a[href]`)),
  ];
  return guesses.find((elements) => elements.length > 0) ?? [];
}
