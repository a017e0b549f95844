// Choosing files, by click or by drop.

import { button, div, fill, h } from "./dom.js";
import { chosenEntries, droppedEntries, packed } from "./folders.js";

export const TABLES = "CSV, Excel, ODS, Parquet, JSON, SDF, .smi or a plain list";
export const CRYSTALS = "A table, or CIF, POSCAR and extended XYZ files, loose or in a zip or folder";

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
  onDrop(element, (transfer) => {
    input.files = transfer.files;
    changed();
  });
  describe();
  return { element, files, clear };
}

/**
 * @param {HTMLElement} zone
 * @param {(transfer: DataTransfer) => void} take
 */
function onDrop(zone, take) {
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = ({ dataTransfer }) => {
    zone.classList.remove("over");
    if (dataTransfer?.files.length) take(dataTransfer);
  };
}

/**
 * A drop zone that takes folders too, and hands them on at once.
 * @param {string} label
 * @param {string} hint
 * @param {(files: Promise<File[]>) => void} take
 */
export function folderZone(label, hint, take) {
  const input = h("input", { type: "file", multiple: true, ariaLabel: label });
  const folder = h("input", { type: "file", webkitdirectory: true, hidden: true, ariaLabel: "Folder" });
  for (const chooser of [input, folder]) {
    chooser.onchange = () => {
      if (chooser.files?.length) take(packed(chosenEntries(chooser.files)));
      chooser.value = "";
    };
  }
  const choose = button("Choose a folder", () => folder.click(), "link");
  const status = h("small", {}, `Drop files here, or click. ${hint}. `, choose);
  const element = h("label", { className: "drop" }, input, folder, div("", h("b", {}, label), status));
  onDrop(element, (transfer) => take(droppedEntries(transfer).then(packed)));
  return element;
}
