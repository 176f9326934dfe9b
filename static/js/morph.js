// Changes the page to match new HTML while keeping its elements, so that focus, scrolling
// and live regions survive. Elements are matched by id, and otherwise by position.

/** The attributes that the browser or a drag sets. The server does not know them, so they are never removed. */
const LOCAL = new Set(["style", "open", "data-lifted", "data-over", "data-sorting"]);

/** @param {string} html One element, with the same id as the element to change. */
export function morph(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const wanted = template.content.firstElementChild;
  const current = wanted && document.getElementById(wanted.id);
  if (current) morphElement(current, wanted);
}

/**
 * @param {Element} current
 * @param {Element} wanted
 */
function morphElement(current, wanted) {
  for (const name of current.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && !LOCAL.has(name)) current.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (current.getAttribute(name) !== value) current.setAttribute(name, value);
  }
  if (current instanceof HTMLInputElement) current.checked = wanted.hasAttribute("checked");
  if (!wanted.hasAttribute("data-drawn")) morphChildren(current, wanted);
}

/**
 * @param {Element} parent
 * @param {Element} wantedParent
 */
function morphChildren(parent, wantedParent) {
  const wantedIds = new Set([...wantedParent.children].map((child) => child.id));
  const byId = new Map([...parent.children].filter((child) => child.id).map((child) => [child.id, child]));
  for (const [id, child] of byId) {
    if (!wantedIds.has(id)) child.remove();
  }

  let next = parent.firstChild;
  for (const wanted of [...wantedParent.childNodes]) {
    const id = idOf(wanted);
    const candidate = id ? byId.get(id) : next;
    const match = candidate?.nodeName === wanted.nodeName && idOf(candidate) === id ? candidate : null;
    if (match && match === next) next = next.nextSibling;
    else parent.insertBefore(match ?? wanted, next);

    if (match instanceof Element && wanted instanceof Element) morphElement(match, wanted);
    else if (match && match.nodeValue !== wanted.nodeValue) match.nodeValue = wanted.nodeValue;
  }
  while (next) {
    const extra = next;
    next = next.nextSibling;
    extra.remove();
  }
}

/**
 * @param {Node} node
 * @returns {string}
 */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}
