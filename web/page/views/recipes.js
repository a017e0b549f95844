// Recipes for a list of targets, as a bench sheet to print.

import { post, Refusal } from "../lib/api.js";
import { button, div, field, form, h, heading, linesOf, note, Outlet, select, submit } from "../lib/dom.js";
import { modelPicker } from "../lib/models.js";
import { number, textBox, wholeNumber } from "../lib/options.js";
import { counted, time } from "../lib/show.js";
import { sheetEntry } from "./bench-sheet.js";
import { saveAsJob } from "./paste.js";

/** @typedef {{formula: string, id?: string | number}} Target */

/** A sheet is for reading. A job has the recipes of any number of rows. */
const MAX_TARGETS = 100;
const REQUESTS_AT_ONCE = 5;
const EXAMPLE = ["BaTiO3", "LiNi0.8Mn0.1Co0.1O2", "Li7La3Zr2O12"];

/** @type {Target[] | undefined} What another view has asked recipes for. */
let handedOver;

/**
 * A button that opens the bench sheet for the first of some results.
 * @param {() => Partial<CompositionRow>[]} rows
 */
export function benchSheetOffer(rows) {
  const open = button("Bench sheet", () => {
    const scored = rows().filter((row) => row.formula);
    // A crystal's input is the contents of its whole cell, which is no formula to weigh out for.
    const inputs = scored.map((row) =>
      row.columns && "block" in row.columns ? row.formula : (row.input ?? row.formula),
    );
    handedOver = scored.map(({ id }, at) => ({ formula: inputs[at] ?? "", id }));
    location.hash = "#/recipes";
  });
  open.title = `Recipes for the first ${MAX_TARGETS} of these rows, as they are filtered and sorted`;
  return open;
}

/**
 * The formulas in a box, or nothing if it has none.
 * @param {HTMLTextAreaElement} box
 */
function formulasIn(box) {
  const formulas = linesOf(box).flatMap((line) => line.split(/[;\t]|,(?![^(]*\))/));
  const named = formulas.map((formula) => formula.trim()).filter(Boolean);
  return named.length > 0 ? named : undefined;
}

/**
 * @param {Target[]} targets
 * @param {{stock?: string[], exclude?: string[]}} options
 * @param {AbortSignal} signal
 */
async function benchSheet(targets, options, signal) {
  /** @type {(target: Target) => Promise<Plan | Error>} */
  const plan = ({ formula }) =>
    post("v1/recipe", { formula, ...options }, signal).catch((error) => {
      // A target with no recipe says so in its place. A wrong option is wrong for them all.
      if (error instanceof Refusal && error.status === 422 && error.code !== "invalid_option") return error;
      throw error;
    });
  const plans = [];
  const shown = targets.slice(0, MAX_TARGETS);
  for (let at = 0; at < shown.length; at += REQUESTS_AT_ONCE) {
    plans.push(...(await Promise.all(shown.slice(at, at + REQUESTS_AT_ONCE).map(plan))));
  }
  const first = plans.flatMap((plan) => (plan instanceof Error ? [] : [plan])).at(0);
  const about = note(
    targets.length > shown.length && `The first ${shown.length} of `,
    `${counted(targets.length, "target")}, ${time(new Date().toISOString())}`,
    first && `, by the model “${first.model.id}”`,
    options.stock && `, from a stock of ${counted(options.stock.length, "bottle")}`,
    options.exclude && `, without ${options.exclude.join(", ")}`,
    ".",
  );
  return [
    div(
      "toolbar",
      div("", h("h2", {}, "Bench sheet"), about),
      button("Print", () => print()),
    ),
    first && h("p", { className: "notice fair" }, first.notice),
    plans.map((plan, at) => sheetEntry(shown[at], plan)),
  ];
}

/** @returns {View} */
export function recipesView() {
  const text = textBox({ rows: 4, required: true, placeholder: EXAMPLE.join("\n") });
  const stock = textBox({ rows: 4, placeholder: "Any precursor.\nOr list yours: BaCO3, TiO2, Fe(NO3)3·9H2O" });
  const exclude = textBox({ rows: 4, placeholder: "BaO, PbO" });
  const grams = number({ required: true, value: "1" });
  const count = wholeNumber({ required: true, value: "5", max: "20" });
  const method = select([
    ["", "Any"],
    ["solid-state", "Solid state"],
    ["solution", "From solution"],
  ]);
  const model = modelPicker("recipes");
  const [sheet, submission] = [new Outlet(), new Outlet()];
  /** @type {Target[]} They keep their ids for as long as their lines stay as they came. */
  let given = [];

  const targets = () => linesOf(text).map((formula, at) => (given[at]?.formula === formula ? given[at] : { formula }));
  const options = () => ({
    grams: grams.valueAsNumber,
    stock: formulasIn(stock),
    exclude: formulasIn(exclude),
    method: method.value || undefined,
    model: model.value || undefined,
  });
  const run = () => {
    const request = { ...options(), top_k: count.valueAsNumber };
    sheet.load((signal) => benchSheet(targets(), request, signal));
  };
  /** @param {Target[]} list */
  function show(list) {
    given = list;
    text.value = list.map(({ formula }) => formula).join("\n");
    controls.requestSubmit();
  }
  const job = () =>
    controls.reportValidity() ? { formulas: targets(), include: ["recipe"], recipe: options() } : undefined;
  const controls = form(
    run,
    div("three", field("Targets, one a line", text), field("In stock", stock), field("Never use", exclude)),
    div(
      "row",
      field("Grams of each", grams),
      field("Recipes for each", count),
      field("Method", method),
      field("Model", model),
      submit("Find recipes"),
      button("Try an example", () => show(EXAMPLE.map((formula) => ({ formula })))),
      saveAsJob("compositions", job, submission),
    ),
    submission.element,
  );
  const element = div(
    "view",
    div("screen-only", heading("Recipes", "Which powders to weigh for an inorganic target, and how hot to fire them.")),
    div("card screen-only", controls),
    sheet.element,
  );
  return {
    title: "Recipes",
    element,
    enter() {
      if (handedOver) show(handedOver);
      handedOver = undefined;
    },
  };
}
