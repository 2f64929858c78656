// DOM helpers. Text enters the page only as text nodes and attribute values, so it is never parsed as markup.

function getElement(id) {
  return document.getElementById(id);
}

/** Append and return a new element in the namespace of `parent`, which is HTML or SVG. */
function appendElement(parent, tagName, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tagName);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  element.textContent = text;
  parent.append(element);
  return element;
}
