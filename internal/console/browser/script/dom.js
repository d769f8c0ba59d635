/* exported allRoots, everyElement, parentOf, isInside, isVisible, isField, isSecretField, textOf, shownText */
// These functions read the tree as it is shown, with its open shadow roots. A form's fields hide its properties
// of the same name, such as id and children, so the scripts use none of those.

/**
 * Returns a function that remembers its results. They last for one call from Go, in which the page cannot change.
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
function memoized(compute) {
  /** @type {Map<K, V>} */
  const results = new Map();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return /** @type {V} */ (results.get(key));
  };
}

/**
 * @param {Document | ShadowRoot} root
 * @returns {Generator<Element>}
 */
function* descendants(root) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    if (element.shadowRoot) yield* descendants(element.shadowRoot);
  }
}

/** @type {(_: void) => Element[]} */
const everyElement = memoized(() => [...descendants(document)]);

/** @type {(_: void) => (Document | ShadowRoot)[]} */
const allRoots = memoized(() => [document, ...everyElement().flatMap((element) => element.shadowRoot ?? [])]);

/**
 * Returns the element in which a node is shown.
 * @param {Element | Text} node
 * @returns {Element | null}
 */
function parentOf(node) {
  return node.assignedSlot ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement);
}

/**
 * Reports whether an element, or one that it is shown in, passes a test.
 * @param {Element | null} element
 * @param {(element: Element) => boolean} test
 */
function isInside(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element !== null;
}

/** @param {Element} element */
const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });

/** @param {string | null | undefined} text */
const oneLine = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** @param {Element} element */
const isField = (element) =>
  element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement;

/** @param {Element} element */
const isSecretField = (element) =>
  element.matches("[type=password], [autocomplete*=password], [autocomplete^=cc-], [autocomplete=one-time-code]");

/** @param {Element} element */
function textOf(element) {
  if (isField(element)) return ["password", "hidden"].includes(element.type) ? "" : element.value;
  const own = element instanceof HTMLElement ? element.innerText : element.textContent;
  return (own || element.shadowRoot?.textContent || "").trim();
}

/**
 * Joins the texts of the nodes that are shown in an element.
 * @param {Element} element
 * @param {(child: Element) => string} textOfChild
 */
function joinChildren(element, textOfChild) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  const nodes = assigned.length ? assigned : [...(element.shadowRoot ?? element).childNodes];
  return nodes.map((node) => {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
    const { display } = getComputedStyle(node);
    if (display !== "contents" && !isVisible(node)) return "";
    const isInline = ["inline", "contents"].includes(display) && node.localName !== "br";
    return isInline ? textOfChild(node) : ` ${textOfChild(node)} `;
  }).join("");
}

/**
 * Returns the words that an element shows, with their blanks. What a field holds is not among them.
 * @type {(element: Element) => string}
 */
const rawText = memoized((element) => {
  if (!isField(element)) return joinChildren(element, rawText);
  return ["button", "submit", "reset"].includes(element.type) ? element.value : "";
});

/** @param {Element} element */
const shownText = (element) => oneLine(rawText(element));
