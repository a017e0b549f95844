// Builds elements. A string only ever becomes a text node, so users' text cannot become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">>} [properties]
 * @param {Child[]} children
 */
export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  fill(element, children);
  Object.assign(element, properties);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === null || child === undefined || child === false) return [];
  return [child instanceof Node ? child : String(child)];
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export const div = (className, ...children) => h("div", { className }, children);

/** @param {Child[]} children */
export const note = (...children) => h("p", { className: "note" }, children);

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const card = (title, ...children) =>
  h("section", { className: "card", ariaLabel: title }, h("h2", {}, title), children);

/**
 * @param {string} title
 * @param {string} lead
 */
export const heading = (title, lead) => div("heading", h("h1", {}, title), h("p", {}, lead));

/**
 * @param {Child} label
 * @param {() => void} onclick
 */
export const button = (label, onclick, className = "") => h("button", { type: "button", className, onclick }, label);

/** @param {string} label */
export const submit = (label) => h("button", { type: "submit", className: "primary" }, label);

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  control.ariaLabel = label;
  return h("label", { className: "field" }, h("span", {}, label), control);
}

/**
 * @param {string} label
 * @param {HTMLInputElement} box
 */
export const check = (label, box) => h("label", { className: "check" }, box, label);

/** @param {[value: string, text: string][]} choices */
export const options = (choices) => choices.map(([value, text]) => h("option", { value }, text));

/** @param {[value: string, text: string][]} choices */
export const select = (choices) => h("select", {}, options(choices));

/**
 * @param {() => void} action
 * @param {Child[]} children
 */
export function form(action, ...children) {
  const element = h("form", {}, children);
  element.onsubmit = (event) => {
    event.preventDefault();
    action();
  };
  return element;
}

/**
 * The lines of a text box that hold anything.
 * @param {HTMLTextAreaElement} box
 */
export const linesOf = (box) =>
  box.value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** @param {unknown} error */
export const failure = (error) =>
  h("p", { className: "notice bad", role: "alert" }, error instanceof Error ? error.message : String(error));

/**
 * Opens a modal dialog, which leaves the page when it closes.
 * @param {string} title
 * @param {Child[]} children
 */
export function modal(title, ...children) {
  const dialog = h("dialog", { ariaLabel: title }, h("h2", {}, title), children);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A dialog that only shows something, and so has a button to close it.
 * @param {string} title
 * @param {Child[]} children
 */
export function popUp(title, ...children) {
  const close = button("Close", () => dialog.close(), "close");
  const dialog = modal(title, close, children);
  addEventListener("hashchange", () => dialog.close(), { once: true });
  return dialog;
}

/** A place for the outcome of a request, or its error. Only the latest request shows. */
export class Outlet {
  element = div("outlet");
  #latest = new AbortController();

  /**
   * @param {(signal: AbortSignal) => Promise<Child>} work
   * @param {AbortSignal} [until]
   */
  async load(work, until) {
    this.#latest.abort();
    const own = new AbortController();
    this.#latest = own;
    const signal = until ? AbortSignal.any([own.signal, until]) : own.signal;
    this.element.ariaBusy = "true";
    const outcome = await work(signal).catch(failure);
    if (own.signal.aborted) return;
    this.element.ariaBusy = null;
    if (!signal.aborted) fill(this.element, outcome);
  }

  /**
   * As `load`, for work that must not be sent twice: a second click waits for nothing.
   * @param {() => Promise<Child>} work
   */
  act(work) {
    if (this.element.ariaBusy) return;
    fill(this.element);
    this.load(work);
  }
}

/**
 * Tabs, each built when it is first chosen.
 * @param {[title: string, build: () => Child][]} pages
 */
export function tabs(pages) {
  const stage = h("div", { role: "tabpanel" });
  const buttons = pages.map(([title, build]) => {
    /** @type {Child} */
    let content;
    const tab = button(title, () => {
      content ??= build();
      for (const other of buttons) other.ariaSelected = String(other === tab);
      fill(stage, content);
    });
    tab.role = "tab";
    return tab;
  });
  buttons[0].click();
  return div("tabs", h("div", { role: "tablist" }, buttons), stage);
}
