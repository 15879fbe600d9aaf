/**
 * Makes an element look like its new version, keeping the nodes that stay, and
 * with them focus, selection, open sections and what has been typed.
 * @param {Element} element
 * @param {Element} fresh is used up.
 */
export function morph(element, fresh) {
  const keepsOpen = element instanceof HTMLDetailsElement;
  for (const name of new Set([...element.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if ((keepsOpen && name === "open") || value === element.getAttribute(name)) continue;
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  if (element instanceof HTMLTextAreaElement) return;

  const wanted = [...fresh.childNodes];
  const wantedIds = new Set(wanted.map(idOf));
  const byId = new Map([...element.children].map((child) => [child.id, child]));
  let next = element.firstChild;
  for (const node of wanted) {
    const id = idOf(node);
    // Moving a node takes its focus away, so the nodes in front of it are removed instead.
    while (next && (idOf(next) ? !wantedIds.has(idOf(next)) : id && byId.has(id))) {
      const dropped = next;
      next = next.nextSibling;
      dropped.remove();
    }
    const old = id ? byId.get(id) : next && !idOf(next) ? next : undefined;
    if (old?.nodeName !== node.nodeName) {
      element.insertBefore(node, next);
      continue;
    }
    if (old === next) next = next.nextSibling;
    else element.insertBefore(old, next);
    if (old.isEqualNode(node)) continue;
    if (old instanceof Element && node instanceof Element) morph(old, node);
    else old.nodeValue = node.nodeValue;
  }
  while (next) {
    const dropped = next;
    next = next.nextSibling;
    dropped.remove();
  }
}

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}
