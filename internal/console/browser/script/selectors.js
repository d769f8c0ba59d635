/* exported selectorsOf, sketchOf */
// These functions write a selector that matches one element of the frame, and no other.

/** These attributes tell elements apart, and outlast a change of the layout. The steadiest come first. */
const tellingAttributes = ["data-testid", "data-test", "data-cy", "name", "aria-label", "placeholder", "data-id"];

/** A name like this needs no escape. A selector with none can be pasted between quotes, and into JSON. */
const plainName = /^[\p{L}_][\p{L}\p{N}_-]*$/u;
const quotable = /^(?!.*>>)[^'"\\\p{C}\p{Zl}\p{Zp}]{1,40}$/u;

/** Frameworks number such ids as they render, as in :r1:, _r_1_ and mui-12, so the next load may give others. */
const generatedID = /[:«_]r_?[\da-z]+[:»_]|^(mui|ember|v|react-aria\w*|react-select)-?\d|[\da-f]{8}-[\da-f]{4}-/i;

/** @param {Element} element */
function tagOf(element) {
  const tag = element.localName;
  return plainName.test(tag) && element.matches(tag) ? tag : "*";
}

/**
 * Lists the selectors that describe an element by itself, the best first. The last is its tag.
 * @type {(element: Element) => string[]}
 */
const ownSelectors = memoized((element) => {
  const tag = tagOf(element);
  /** @param {string} name */
  function test(name) {
    const content = element.getAttribute(name) ?? "";
    return quotable.test(content) ? [`[${name}='${content}']`] : [];
  }
  const id = element.getAttribute("id") ?? "";
  const byID = plainName.test(id) && quotable.test(id) ? [`#${id}`] : test("id");
  const isChoice = element.matches("input:is([type=radio], [type=checkbox])");
  const classes = [...element.classList].filter((name) => plainName.test(name) && quotable.test(name));
  const details = [
    ...tellingAttributes.flatMap(test),
    ...(isChoice ? test("value") : []),
    ...classes.slice(0, 4).map((name) => `.${name}`),
    ...test("type"),
    "",
  ];
  return [...(generatedID.test(id) ? [] : byID), ...details.map((detail) => tag + detail)];
});

/**
 * Gives, for a scope and then for a selector, the elements in the scope that match. null stands for the whole frame.
 * @type {(scope: Element | null) => (selector: string) => Element[]}
 */
const matchesIn = memoized((scope) => memoized((selector) =>
  (scope ? [scope] : allRoots()).flatMap((root) => [...root.querySelectorAll(selector)])));

/** @type {(element: Element) => number} */
const positionOf = (() => {
  /** @type {(parent: ParentNode | null) => Map<Node, number>} */
  const positions = memoized((parent) => new Map([...(parent?.childNodes ?? [])]
    .filter((node) => node instanceof Element).map((child, index) => [child, index + 1])));
  return (element) => positions(element.parentNode).get(element) ?? 1;
})();

/** @type {(elements: Element[]) => Map<number, Element[]>} */
const byPosition = memoized((elements) => Map.groupBy(elements, positionOf));

/**
 * Returns a description of an element, which other elements may fit too.
 * @param {Element} element
 */
const sketchOf = (element) => ownSelectors(element)[0] ?? "*";

/**
 * Lists the ways to name an element among others: by itself, and last by its position too. Each comes with a
 * test of whether it names no other element in a scope.
 * @param {Element} element
 * @returns {{selector: string, isAloneIn: (scope: Element | null) => boolean}[]}
 */
function namings(element) {
  const position = positionOf(element);
  const base = ownSelectors(element).find((selector) => !selector.includes("[")) ?? "*";
  return [
    ...ownSelectors(element).map((selector) => ({
      selector,
      isAloneIn: (/** @type {Element | null} */ scope) => matchesIn(scope)(selector).length === 1,
    })),
    {
      selector: `${base}:nth-child(${position})`,
      isAloneIn: (scope) => byPosition(matchesIn(scope)(base)).get(position)?.length === 1,
    },
  ];
}

/**
 * Orders selectors by how many positions they count, since those move as a page changes, and then by their length.
 * @param {string} selector
 */
const costOf = (selector) => 1000 * selector.split(":nth-child(").length + selector.length;

/**
 * Returns plain CSS that matches only this element. In a shadow root there may be none, and then it returns "".
 * @type {(element: Element) => string}
 */
const cssOf = memoized((element) => {
  const ways = namings(element);
  const alone = ways.slice(0, -1).find(({ isAloneIn }) => isAloneIn(null));
  if (alone) return alone.selector;
  if (element === document.documentElement) return ":root";
  const found = ways.flatMap(({ selector, isAloneIn }) => {
    const anchored = [];
    for (let outer = element.parentElement; outer && isAloneIn(outer); outer = outer.parentElement) {
      if (cssOf(outer)) anchored.push(`${cssOf(outer)} ${selector}`);
    }
    return isAloneIn(null) ? [selector, ...anchored] : anchored;
  });
  const parent = element.parentElement && cssOf(element.parentElement);
  if (parent) found.push(`${parent} > ${ways.at(-1)?.selector}`);
  return found.sort((a, b) => costOf(a) - costOf(b))[0] ?? "";
});

/**
 * Returns CSS for an element, or else a way to it through the host of its shadow root.
 * @type {(element: Element) => string}
 */
const selectorOf = memoized((element) => {
  const root = element.getRootNode();
  if (cssOf(element) || !(root instanceof ShadowRoot)) return cssOf(element);
  /** @param {string} selector */
  const inHost = (selector) => matchesIn(null)(selector)
    .filter((other) => isInside(parentOf(other), (outer) => outer === root.host));
  const alone = namings(element).map(({ selector }) => selector)
    .find((selector) => inHost(selector).length === 1 && inHost(selector)[0] === element);
  return alone ? `${selectorOf(root.host)} >> ${alone}` : countedSelectorOf(element);
});

/** @type {(tag: string) => Map<Element, number>} */
const indexesOf = memoized((tag) => new Map(queryAll(tag).map((element, index) => [element, index])));

/** @param {Element} element */
const countedSelectorOf = (element) => `${tagOf(element)} >> nth=${indexesOf(tagOf(element)).get(element)}`;

/**
 * Returns the best selector of an element, and one to use if masking would spoil that, which holds no text of the page.
 * @param {Element} element
 */
const selectorsOf = (element) => [selectorOf(element), countedSelectorOf(element)];
