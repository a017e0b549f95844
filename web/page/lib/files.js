// Choosing files, by click or by drop.

import { button, div, fill, h } from "./dom.js";

export const TABLES = "CSV, Excel, ODS, Parquet, JSON, SDF, .smi or a plain list";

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
    const chosen = [names.join(", "), " ", button("Remove", clear, "link")];
    fill(status, names.length > 0 ? chosen : `Drop files here, or click. ${hint}.`);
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
  // The button has left the label by now, so the browser would take its click for the label's own.
  status.onclick = (event) => {
    if (event.target !== status) event.preventDefault();
  };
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
