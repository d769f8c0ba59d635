/* exported roleOf, nameOf */
// These functions give an element's role and name as a screen reader would, for the common cases of ARIA.

/** The first row whose selector matches gives the role of an element that names none. */
const implicitRoles = Object.entries({
  button: "button, summary, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])",
  link: "a[href], area[href]",
  checkbox: "input[type=checkbox]",
  radio: "input[type=radio]",
  slider: "input[type=range]",
  spinbutton: "input[type=number]",
  listbox: "select[multiple]",
  combobox: "select, input[list]",
  searchbox: "input[type=search]",
  textbox: "input, textarea, [contenteditable]:not([contenteditable=false])",
  heading: "h1, h2, h3, h4, h5, h6",
  img: "img:not([alt=''])",
  list: "ul, ol, menu",
  listitem: "li",
  table: "table",
  row: "tr",
  cell: "td",
  rowheader: "th[scope=row]",
  columnheader: "th",
  dialog: "dialog",
  form: "form",
  group: "fieldset, details",
  navigation: "nav",
  main: "main",
  article: "article",
  region: "section:is([aria-label], [aria-labelledby])",
  complementary: "aside",
  banner: "header:not(:is(article, aside, main, nav, section) *)",
  contentinfo: "footer:not(:is(article, aside, main, nav, section) *)",
  paragraph: "p",
  progressbar: "progress",
  status: "output",
});

/** The elements of these roles are named by their content, unless they have a label. */
const namedByContent = new Set([
  "button", "link", "checkbox", "radio", "switch", "heading", "row", "cell", "gridcell", "rowheader", "columnheader",
  "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "treeitem", "tooltip",
]);

/** @param {Element} element */
function roleOf(element) {
  const [named] = oneLine(element.getAttribute("role")).toLowerCase().split(" ");
  return named || (implicitRoles.find(([, selector]) => element.matches(selector))?.[0] ?? "");
}

/**
 * Returns the text of what labels an element, or "".
 * @param {Element} element
 */
function labelOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = oneLine(element.getAttribute("aria-labelledby")).split(" ");
  const referred = ids.flatMap((id) => root.getElementById(id) ?? []);
  const labels = isField(element) || element instanceof HTMLButtonElement ? [...(element.labels ?? [])] : [];
  /** @param {Element[]} elements */
  const join = (elements) => oneLine(elements.map((label) => shownText(label) || label.textContent).join(" "));
  return join(referred) || oneLine(element.getAttribute("aria-label")) || join(labels);
}

/**
 * Returns an element's content as it is read out, with the names of its pictures and without its decorations.
 * @param {Element} element
 * @returns {string}
 */
function spokenText(element) {
  if (isField(element)) return rawText(element);
  return joinChildren(element, (child) => {
    if (child.matches("[aria-hidden=true]")) return "";
    const title = child instanceof SVGSVGElement ? child.querySelector(":scope > title")?.textContent : null;
    return child.getAttribute("aria-label") ?? child.getAttribute("alt") ?? title ?? spokenText(child);
  });
}

/** @param {Element} element */
function nameOf(element) {
  const caption = element.querySelector(":scope > :is(legend, caption)");
  const content = namedByContent.has(roleOf(element)) ? spokenText(element) : caption?.textContent;
  const hints = ["alt", "title", "placeholder"].map((attribute) => element.getAttribute(attribute));
  return [labelOf(element), content, ...hints].map(oneLine).find((text) => text) ?? "";
}
