// The controls that several forms share. An empty one is left out of a request, so its default holds.

import { div, field, h, select } from "./dom.js";

/** @param {Partial<HTMLInputElement>} [limits] */
export const number = (limits) => h("input", { type: "number", min: "0", step: "any", ...limits });

/** @param {Partial<HTMLInputElement>} [limits] */
export const wholeNumber = (limits) => number({ min: "1", step: "1", ...limits });

/** @param {string} placeholder */
export const text = (placeholder) => h("input", { placeholder, spellcheck: false, autocapitalize: "off" });

/** @param {Partial<HTMLTextAreaElement>} [properties] */
export const textBox = (properties) =>
  h("textarea", { rows: 2, spellcheck: false, autocapitalize: "off", ...properties });

export const tickBox = (checked = false) => h("input", { type: "checkbox", checked });

/** @param {HTMLInputElement} input */
export const numberIn = (input) => (input.value ? input.valueAsNumber : undefined);

/** @param {HTMLInputElement | HTMLSelectElement} input */
export const textIn = (input) => input.value.trim() || undefined;

export const thresholdInput = () => number({ max: "1", placeholder: "The model’s own" });

/**
 * The less usual options, folded away.
 * @param {Child} fields
 * @param {Child[]} others
 */
export function moreOptions(fields, ...others) {
  const element = h("details", {}, h("summary", {}, "More options"), div("grid", fields), div("stack", others));
  // The browser cannot point at a wrong value that is folded away.
  element.addEventListener("invalid", () => Object.assign(element, { open: true }), true);
  return element;
}

/**
 * Where to find the input in an uploaded table.
 * @param {string} inputs What its column holds.
 */
export function tableOptions(inputs) {
  const [column, idColumn, sheet] = [0, 1, 2].map(() => text("Automatic"));
  return {
    fields: [field(`Column of ${inputs}`, column), field("Column of ids", idColumn), field("Sheet", sheet)],
    values: () => ({ column: textIn(column), id_column: textIn(idColumn), sheet: textIn(sheet) }),
  };
}

/** @type {[string, string][]} */
export const EFFORTS = [
  ["fast", "Fast search"],
  ["standard", "Standard search"],
  ["paper", "The paper’s search"],
];

/** Each with its numbers of the two blocks, the one with more groups first. */
const TOPOLOGIES = {
  Tri2Di3: "2+3",
  Tri4Di6: "4+6",
  Tri4_2Di6: "4+6",
  Tri6Di9: "6+9",
  Tri8Di12: "8+12",
  Tri4Tri4: "4+4",
  Tet2Di4: "2+4",
  Tet3_3Di6: "3+6",
  Tet6Tri8: "6+8",
};

export const topologyPicker = () =>
  select([
    ["", "The usual one"],
    ["auto", "Compare all that fit (auto)"],
    ...Object.entries(TOPOLOGIES).map(
      ([name, blocks]) => /** @type {[string, string]} */ ([name, `${name} [${blocks}]`]),
    ),
  ]);

export const seedInput = () => wholeNumber({ min: "0", placeholder: "0" });
