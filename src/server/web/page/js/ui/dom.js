// Finding and making elements. Text only ever goes in as text, never as markup.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 */
export function find(selector, type, root = document) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page lacks ${selector}.`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Fills a host with a copy of a template.
 * @param {HTMLElement} host
 * @param {string} selector
 */
export function fillFromTemplate(host, selector) {
  host.append(find(selector, HTMLTemplateElement).content.cloneNode(true));
}

/** @param {string} selector @param {() => void} action @param {ParentNode} [root] */
export function onClick(selector, action, root = document) {
  const button = find(selector, HTMLButtonElement, root);
  button.addEventListener("click", () => action());
  return button;
}

/** @param {HTMLFormElement} form @param {() => void} action */
export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/**
 * The trimmed value of a form's field.
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function fieldValue(form, name) {
  return String(new FormData(form).get(name) ?? "").trim();
}

/**
 * Leaves equal text alone, so that screen readers do not repeat it.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Tells screen readers.
 * @param {string} text
 */
export function announce(text) {
  find("#announcer", HTMLElement).textContent = text;
}
