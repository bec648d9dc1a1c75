// Building elements. A string child is always a text node, so nothing that a user wrote becomes markup.

const kept = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("a.row", {href, onclick}, ...children)`. Lists are flattened, and what is false or null is left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  element.append(...kept(children));
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

/** Replace the children. If the focus was on one with a `data-key`, its successor gets it. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...kept(children));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Set the text, leaving a selection in it alone if it is the same. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const TONES = /^(cyan|blue|green|orange|purple|yellow|red|grey)$/;

/** A colour word of the theme or a #hex as a CSS value, and nothing for anything else. */
export function colour(word) {
  if (TONES.test(word)) return `var(--${word})`;
  return /^#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/i.test(word) ? word : "";
}
