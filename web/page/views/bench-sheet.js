// One target's part of a bench sheet: what to weigh, how to fire it, and who has made the like.

import { div, fill, h, note } from "../lib/dom.js";
import { fixed, formula, percent, warnings } from "../lib/show.js";
import { plainTable } from "../lib/table.js";

/** @type {Record<string, string>} */
const ATMOSPHERES = { inert: "argon, or in a sealed evacuated tube", reducing: "a reducing atmosphere" };

/** @param {string} name */
const atmosphere = (name) => ATMOSPHERES[name] ?? formula(name);

/**
 * To a tenth of a milligram, and to three figures for a dopant that weighs less.
 * @param {number} grams
 */
const weight = (grams) => (grams < 0.01 ? grams.toPrecision(3) : fixed(grams, 4));

/** @param {string} doi */
function doiLink(doi) {
  const href = `https://doi.org/${doi.split("/").map(encodeURIComponent).join("/")}`;
  return h("a", { href, target: "_blank", rel: "noopener noreferrer" }, doi);
}

/** @param {Precedent} precedent */
function precedentLine({ target, doi, precursors, celsius, hours, atmosphere: gas }) {
  const firing = [celsius && `${Math.round(celsius)}\u00a0°C`, hours && `${Number(hours.toFixed(1))} h`].filter(
    Boolean,
  );
  return h(
    "li",
    {},
    h("b", {}, formula(target)),
    " from ",
    formula(precursors.join(" + ")),
    firing.map((part) => `, ${part}`),
    gas && [", ", gas === "inert" || gas === "reducing" ? gas : formula(gas)],
    ". ",
    doi ? doiLink(doi) : "From your lab’s notebook.",
  );
}

/**
 * @param {Recipe} recipe
 * @param {Plan} plan
 */
function instructions(recipe, plan) {
  const { celsius, low, high } = recipe.temperature;
  const millimoles = (1000 * plan.grams) / plan.molar_mass;
  const weighOut = plainTable(recipe.precursors, [
    {
      title: "Precursor",
      cell: (row) => [
        h("b", {}, formula(row.formula)),
        row.hydrate && note(`or ${weight(row.hydrate.grams)} g of `, formula(row.hydrate.formula)),
      ],
    },
    { title: "mmol", className: "number", cell: (row) => (row.moles * millimoles).toPrecision(4) },
    { title: "Weigh (g)", className: "number", cell: (row) => h("b", {}, weight(row.grams)) },
    { title: "Weighed (g)", className: "blank", cell: () => null },
    { title: "Bottle or lot", className: "blank", cell: () => null },
  ]);
  return [
    h("p", { className: "reaction" }, formula(recipe.reaction)),
    weighOut,
    h(
      "p",
      {},
      recipe.method === "solution" ? "Mix in solution, dry, and fire at " : "Grind together, and fire at ",
      h("b", {}, `${Math.round(celsius)}\u00a0°C`),
      " in ",
      atmosphere(recipe.atmosphere),
      `. The 80% interval is ${Math.round(low)} to ${Math.round(high)} °C.`,
    ),
    recipe.precedents.length > 0 &&
      div("precedents", h("h3", {}, "Nearest precedents"), h("ul", {}, recipe.precedents.map(precedentLine))),
  ];
}

/**
 * @param {{formula: string, id?: string | number}} target
 * @param {Plan | Error} plan
 */
export function sheetEntry(target, plan) {
  const title = h("h2", {}, formula(target.formula), target.id !== undefined && h("small", {}, ` ${target.id}`));
  const entry = h("section", { className: "card recipe", ariaLabel: target.formula });
  if (plan instanceof Error) {
    fill(entry, title, div("error", plan.message));
    return entry;
  }
  const [chosen, group] = [div("stack"), `recipe-${Math.random()}`];
  const choices = plan.recipes.map((recipe, at) => {
    const onchange = () => fill(chosen, instructions(recipe, plan));
    const radio = h("input", { type: "radio", name: group, checked: at === 0, onchange });
    const share = recipe.probability < 0.005 ? "<1%" : percent(recipe.probability);
    const powders = formula(recipe.precursors.map((row) => row.formula).join(" + "));
    return h("label", { className: "check" }, radio, h("small", {}, share), powders);
  });
  fill(chosen, instructions(plan.recipes[0], plan));
  const amount = note(`${plan.grams} g, at ${fixed(plan.molar_mass)} g/mol`);
  const sets = div("choices", h("h3", {}, "Precursors, and the chance that a paper would use them"), choices);
  fill(entry, div("toolbar", title, amount), warnings(plan.warnings), div("split", chosen, sets));
  return entry;
}
