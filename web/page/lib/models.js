// The served models, and the lists to choose one from.

import { get } from "./api.js";
import { fill, h } from "./dom.js";

/** @type {ModelCard[]} */
let served = [];
const changes = new EventTarget();

export async function refreshModels() {
  served = (await get("v1/models")).models;
  changes.dispatchEvent(new Event("change"));
  return served;
}

/** @param {string} field The field of an answer that the models give. */
export const modelsFor = (field) => served.filter((model) => model.field === field);

/**
 * A list that keeps up with the served models. It starts on the default.
 * @param {string[]} fields
 */
export function modelPicker(...fields) {
  const picker = h("select");
  function update() {
    const models = fields.flatMap(modelsFor);
    const chosen = [...picker.selectedOptions].map((option) => option.value);
    if (chosen.length === 0 && !picker.multiple) chosen.push((models.find((model) => model.default) ?? models[0])?.id);
    fill(
      picker,
      models.map(({ id }) => h("option", { value: id, selected: chosen.includes(id) }, id)),
    );
  }
  changes.addEventListener("change", update);
  update();
  return picker;
}
