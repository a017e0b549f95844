// The served models, and the lists to choose one from.

import { get } from "./api.js";
import { fill, h, options } from "./dom.js";

/** @type {ModelCard[]} */
let served = [];
const changes = new EventTarget();

export async function refreshModels() {
  served = (await get("v1/models")).models;
  changes.dispatchEvent(new Event("change"));
  return served;
}

/** @param {"synthesizability" | "difficulty"} field */
export const modelsFor = (field) => served.filter((model) => model.field === field);

/**
 * A list that keeps up with the served models. It starts on the default, or on `none`.
 * @param {"synthesizability" | "difficulty"} field
 * @param {string} [none] The name of the choice of no model.
 */
export function modelPicker(field, none) {
  const picker = h("select");
  function update() {
    const models = modelsFor(field);
    const first = none ? "" : models.find((model) => model.default)?.id;
    const chosen = picker.value || first;
    fill(picker, none && options([["", none]]), options(models.map(({ id }) => [id, id])));
    picker.value = chosen ?? "";
  }
  changes.addEventListener("change", update);
  update();
  return picker;
}
