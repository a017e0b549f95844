// Choosing files, by click or by drop.

import { div, fill, h } from "./dom.js";

export const TABLES = "CSV, Excel, SDF, .smi or a plain list";

/**
 * @param {string} label
 * @param {string} hint
 * @param {() => void} [onChange]
 */
export function dropZone(label, hint, onChange) {
  const input = h("input", { type: "file", multiple: true, ariaLabel: label });
  const status = h("small");
  const element = h("label", { className: "drop" }, input, div("", h("b", {}, label), status));
  const files = () => [...(input.files ?? [])];
  function describe() {
    const names = files().map((file) => file.name);
    element.classList.toggle("filled", names.length > 0);
    fill(status, names.join(", ") || `Drop files here, or click. ${hint}.`);
  }
  function changed() {
    describe();
    if (files().length > 0) onChange?.();
  }
  function clear() {
    input.value = "";
    describe();
  }
  input.onchange = changed;
  element.ondragover = () => element.classList.add("over");
  element.ondragleave = () => element.classList.remove("over");
  element.ondrop = (event) => {
    element.classList.remove("over");
    if (!event.dataTransfer?.files.length) return;
    input.files = event.dataTransfer.files;
    changed();
  };
  describe();
  return { element, files, clear };
}
