// Builds elements, and updates the page in place. A string always becomes a text node, never markup.

/** @typedef {Node | string | false | undefined} Leaf */
/** @typedef {Leaf | (Leaf | (Leaf | Leaf[])[])[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/**
 * @param {Child[]} children
 * @returns {Node[]}
 */
function nodes(children) {
  return children.flat(3).flatMap((child) => {
    if (!child) return [];
    return typeof child === "string" ? new Text(child) : child;
  });
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  element.append(...nodes(children));
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {Node} node */
const identity = (node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;

/**
 * Changes a node to look like another. An input keeps what was typed.
 * @param {Node} node
 * @param {Node} wanted
 */
function update(node, wanted) {
  if (!(node instanceof Element && wanted instanceof Element)) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  if (wanted instanceof HTMLElement) {
    Object.assign(node, { onclick: wanted.onclick, onsubmit: wanted.onsubmit });
  }
  updateChildren(node, [...wanted.childNodes]);
}

/**
 * @param {Element} parent
 * @param {Node[]} wanted
 */
function updateChildren(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const unused = new Map();
  for (const node of parent.childNodes) unused.set(identity(node), [...(unused.get(identity(node)) ?? []), node]);
  const children = wanted.map((node) => {
    const existing = unused.get(identity(node))?.shift();
    if (existing) update(existing, node);
    return existing ?? node;
  });
  for (const node of [...unused.values()].flat()) node.remove();
  children.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

/**
 * Gives an element of index.html new content. Nodes are reused by tag and `data-key`, so the focus stays.
 * @param {string} id
 * @param {Child[]} content
 */
export function show(id, ...content) {
  const [parent, focused] = [document.getElementById(id), document.activeElement];
  if (parent) updateChildren(parent, nodes(content));
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}
