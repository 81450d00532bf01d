// Building the page. Text is only ever added as text, so nothing that a program prints can be markup.

/** @param {string} id @returns {any} */
export function byId(id) {
  return document.getElementById(id);
}

/**
 * @param {string} tag
 * @param {object} properties
 * @param {...(Node|string)} children
 * @returns {HTMLElement}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** wb writes names in `backquotes`. @param {string} text @returns {(Node|string)[]} */
export function withNames(text) {
  return text.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));
}

/** @param {{status: string, tone: string}} verdict @returns {HTMLElement} */
export function badge({ status, tone }) {
  return element("span", { className: `badge ${tone}` }, status);
}

/** A wide window shows the code beside another pane, and a narrow one shows one pane at a time. */
export function isWide() {
  return matchMedia("(min-width: 901px)").matches;
}

/** @param {"handout"|"code"|"results"|"attempts"} name */
export function showPane(name) {
  if (name === "code" && isWide()) return;
  byId("work").dataset.pane = name;
  for (const button of byId("panes").children) {
    button.setAttribute("aria-current", String(button.dataset.pane === name));
  }
  dispatchEvent(new Event("resize")); // the editor measures itself only while it can be seen
}
