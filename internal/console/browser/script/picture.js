/* exported textInView */
// These functions say where the frame's texts are drawn, so that a secret can be covered in a picture.

/**
 * Returns the rectangles that are in view, each as its left, top, right and bottom.
 * @param {DOMRectList} rectangles
 */
const inView = (rectangles) => [...rectangles]
  .filter(({ left, top, right, bottom }) => right > 0 && bottom > 0 && left < innerWidth && top < innerHeight)
  .map(({ left, top, right, bottom }) => [left, top, right, bottom]);

/**
 * Returns the block in whose lines an element's text runs.
 * @type {(element: Element) => Element}
 */
const blockOf = memoized((element) => {
  const outer = parentOf(element);
  const isInline = /^(inline|contents|table-cell)/.test(getComputedStyle(element).display);
  return isInline && outer ? blockOf(outer) : element;
});

/**
 * Lists the blocks of text that are in view, in pieces. A whole block is needed to recognise a secret, since its
 * name and its value may be in different elements.
 */
function textInView() {
  /** @typedef {{text: string, boxes: number[][], secret?: boolean}} Piece */
  /** @type {(block: Element) => Piece[]} */
  const piecesOf = memoized(() => []);
  /** @type {Set<Piece[]>} */
  const blocks = new Set();
  /**
   * @param {Element} block
   * @param {Piece} piece
   */
  function add(block, piece) {
    piecesOf(block).push(piece);
    if (piece.boxes.length > 0) blocks.add(piecesOf(block));
  }
  const range = document.createRange();
  for (const root of allRoots()) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node instanceof Text) {
        const outer = parentOf(node);
        range.selectNodeContents(node);
        const drawn = range.getClientRects();
        if (outer && drawn.length > 0) add(blockOf(outer), { text: node.data, boxes: inView(drawn) });
      } else if (node instanceof Element && isField(node)) {
        const labels = node instanceof HTMLSelectElement ? [...node.options].map(({ label }) => label) : [];
        const text = [textOf(node), node.getAttribute("placeholder") ?? "", ...labels].join("\n");
        const secret = isSecretField(node) && textOf(node) !== "";
        add(node, { text, boxes: inView(node.getClientRects()), secret });
      } else if (node instanceof Element && node.matches("br, td, th")) {
        add(blockOf(node), { text: node.localName === "br" ? "\n" : " ", boxes: [] });
      }
    }
  }
  return { width: innerWidth, blocks: [...blocks] };
}
