// Training the lab's own models, measuring a model, and the card of every served model.

import { get, post, upload } from "../lib/api.js";
import { card, check, div, field, fill, form, h, heading, note, Outlet, select, submit } from "../lib/dom.js";
import { picture } from "../lib/drawing.js";
import { dropZone } from "../lib/files.js";
import { modelPicker, refreshModels } from "../lib/models.js";
import { moreOptions, number, numberIn, seedInput, text, textIn, thresholdInput } from "../lib/options.js";
import { badge, count, counted, facts, fixed } from "../lib/show.js";
import { plainTable } from "../lib/table.js";

/** Each method: its name in the list, the file that it learns from, and where its model is used. */
const METHODS = {
  "mpscore-general": ["Molecules: adjust the default, mpscore-general", "", "Molecules or Screening"],
  "mpscore-plus": ["Molecules: mpscore-plus, from these labels alone", "", "Molecules or Screening"],
  mpscore: ["Molecules: mpscore, the paper’s, from these labels alone", "", "Molecules or Screening"],
  "synthnn-plus": ["Compositions: synthnn-plus", "at least 100 formulas that were made", "Compositions"],
  synthnn: ["Compositions: synthnn, the paper’s", "at least 100 formulas that were made", "Compositions"],
  "cage-surrogate": [
    "Cages: the surrogate",
    "the built cages of a screening or a cages job, as it downloads them",
    "Screening",
  ],
  ehull: ["Energy above the hull", "formulas, and a column “ehull” in eV/atom", ""],
  recipe: [
    "Recipes, from your notebook",
    "the columns “target” and “precursors”, and perhaps “temperature”, “hours”, “atmosphere” and “doi”",
    "Recipes",
  ],
};

/** @param {Evaluation} evaluation */
async function comparison({ figures, curves, notes }) {
  const judges = [...new Set(figures.map((figure) => figure.model))];
  const measures = [...new Set(figures.map((figure) => figure.measure))];
  /** @type {(judge: string, measure: string) => number | undefined} */
  const value = (judge, measure) =>
    figures.find((figure) => figure.model === judge && figure.measure === measure)?.value;
  const table = plainTable(measures, [
    { title: "Measure", cell: (measure) => measure },
    ...judges.map((title) => ({
      title,
      className: "number",
      cell: (/** @type {string} */ measure) => fixed(value(title, measure)),
    })),
  ]);
  const plot = await picture(new Blob([curves], { type: "image/svg+xml" }), "Precision against recall");
  return div(
    "split",
    div(
      "stack",
      table,
      notes.map((line) => note(line)),
    ),
    div("figure", plot),
  );
}

/**
 * @param {Training} training
 * @param {string} views Where the model can be chosen.
 */
async function report(training, views) {
  const { model, rows } = training;
  const ready = h(
    "p",
    { className: "notice good" },
    `${model.id} is ready.`,
    views && ` Choose it as the model in ${views}.`,
  );
  if (!rows) return [ready, Object.assign(modelCard(model), { open: true })];
  const learnt = `${counted(rows.stored, "stored label")} and ${counted(rows.uploaded, "uploaded row")}`;
  return [ready, note(`It learnt from ${learnt}, ${count(rows.easy)} of them easy.`), await comparison(training)];
}

function evaluationForm() {
  const [model, threshold, column] = [
    modelPicker("difficulty", "synthesizability"),
    thresholdInput(),
    text("Automatic"),
  ];
  const beta = number({ placeholder: "0.2" });
  const drop = dropZone(
    "Labelled rows that it has not seen",
    "SMILES with a column “easy”, or formulas with a column “made”",
  );
  const outcome = new Outlet();
  const measure = () =>
    outcome.act(async () => {
      if (drop.files().length !== 1) throw new Error("Choose one labelled file first.");
      const options = {
        model: model.value,
        threshold: numberIn(threshold),
        label_column: textIn(column),
        beta: numberIn(beta),
      };
      return comparison(await upload("v1/evaluate", drop.files(), options));
    });
  return form(
    measure,
    drop.element,
    moreOptions([field("Column of labels", column), field("Threshold", threshold), field("β of Fβ", beta)]),
    div("row", field("Model", model), submit("Measure")),
    outcome.element,
  );
}

/** @param {ModelCard} model */
function modelCard(model) {
  const title = h(
    "summary",
    {},
    h("b", {}, model.id),
    " ",
    model.default && badge("default", "plain"),
    " ",
    h("span", {}, model.description.split(/(?<=\.) /)[0]),
  );
  const list = facts([
    ["Score", `${model.field}, where ${model.direction}; threshold ${fixed(model.threshold)}`],
    ["Method", model.description],
    ["Trained on", model.training_data],
    ["Meant for", model.domain],
    ["Measured by", model.evaluation],
    [
      "Figures",
      Object.entries(model.metrics).map(([name, value]) => div("", `${name.replaceAll("_", " ")}: ${fixed(value, 3)}`)),
    ],
    ["Credit", model.credit.map((line) => div("", line))],
    ["SHA-256", h("code", {}, model.sha256)],
  ]);
  return h("details", { className: "model" }, title, list);
}

/** @returns {View} */
export function modelsView() {
  const id = h("input", {
    required: true,
    value: "our-lab",
    maxLength: 64,
    pattern: "[a-z0-9_\\-]+",
    spellcheck: false,
  });
  id.title = "Lower-case letters, digits, hyphens and underscores";
  const recipe = select(Object.entries(METHODS).map(([id, [name]]) => [id, name]));
  const method = () => METHODS[/** @type {keyof typeof METHODS} */ (recipe.value)];
  const [column, labellers, seed] = [text("Automatic"), text("All"), seedInput()];
  const needs = note();
  const replace = h("input", { type: "checkbox" });
  const drop = dropZone("A file to learn from", "Any kind of table");
  const [stored, outcome, cards] = [new Outlet(), new Outlet(), new Outlet()];
  const listModels = () => cards.load(async () => (await refreshModels()).map(modelCard));

  const train = () =>
    outcome.act(async () => {
      fill(outcome.element, note("Training. Thousands of rows can take a few minutes."));
      const options = {
        id: id.value,
        recipe: recipe.value,
        replace: replace.checked,
        label_column: textIn(column),
        labellers: textIn(labellers)?.split(/\s*,\s*/),
        seed: numberIn(seed),
      };
      const files = drop.files();
      const training = await (files.length > 0 ? upload("v1/models", files, options) : post("v1/models", options));
      await listModels();
      return report(training, method()[2]);
    });

  /** @param {AbortSignal} signal */
  async function countLabels(signal) {
    /** @type {Agreement} */
    const { labellers } = await get("v1/labels/agreement", {}, signal);
    const total = (/** @type {"yes" | "no"} */ answer) => labellers.reduce((sum, row) => sum + row[answer], 0);
    const more = h("a", { href: "#/labelling" }, "Label more");
    return note(
      `Stored so far: ${count(total("yes"))} yes and ${count(total("no"))} no, from ${counted(labellers.length, "labeller")}. `,
      more,
    );
  }

  function describeMethod() {
    const [, file] = method();
    stored.element.hidden = Boolean(file);
    const optional = "A file is optional. It needs SMILES, and a column headed “easy” with 1 or 0.";
    fill(needs, file ? `This method learns from one file, with ${file}.` : optional);
  }
  recipe.onchange = describeMethod;
  describeMethod();

  const more = moreOptions([
    field("Column of labels", column),
    field("Only these labellers, with commas", labellers),
    field("Seed", seed),
  ]);
  const controls = div(
    "row",
    field("Name", id),
    field("Method", recipe),
    submit("Train"),
    check("Replace a model of this name", replace),
  );
  const element = div(
    "view",
    heading("Models", "Train a model on your lab’s own results, then choose it wherever a model is asked for."),
    card("Train your lab’s model", stored.element, form(train, drop.element, needs, more, controls), outcome.element),
    card("Measure a model", evaluationForm()),
    card("Served models", cards.element),
  );
  return {
    title: "Models",
    element,
    enter() {
      stored.load(countLabels);
      listModels();
    },
  };
}
