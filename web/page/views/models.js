// Training the lab's own model, and the card of every served model.

import { get, post, upload } from "../lib/api.js";
import { card, check, div, field, fill, form, h, heading, note, Outlet, select, submit } from "../lib/dom.js";
import { picture } from "../lib/drawing.js";
import { dropZone } from "../lib/files.js";
import { refreshModels } from "../lib/models.js";
import { badge, count, counted, facts, fixed } from "../lib/show.js";
import { plainTable } from "../lib/table.js";

/** @param {Training} training */
async function report({ model, rows, figures, curves, notes }) {
  const judges = [...new Set(figures.map((figure) => figure.model))];
  const measures = [...new Set(figures.map((figure) => figure.measure))];
  /** @type {(judge: string, measure: string) => number | undefined} */
  const value = (judge, measure) =>
    figures.find((figure) => figure.model === judge && figure.measure === measure)?.value;
  const table = plainTable(measures, [
    { title: "For “easy”", cell: (measure) => measure },
    ...judges.map((title) => ({
      title,
      className: "number",
      cell: (/** @type {string} */ measure) => fixed(value(title, measure)),
    })),
  ]);
  const plot = await picture(new Blob([curves], { type: "image/svg+xml" }), "Precision against recall");
  return [
    h("p", { className: "notice good" }, `${model.id} is ready. Choose it as the model in Molecules or Screening.`),
    note(
      `It learnt from ${counted(rows.stored, "stored label")} and ${counted(rows.uploaded, "uploaded row")}, ${count(rows.easy)} of them easy.`,
    ),
    div(
      "split",
      div(
        "stack",
        table,
        notes.map((text) => note(text)),
      ),
      div("figure", plot),
    ),
  ];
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
  const recipe = select([
    ["mpscore-general", "Adjust the default, mpscore-general"],
    ["mpscore-plus", "mpscore-plus, from these labels alone"],
    ["mpscore", "mpscore, the paper’s, from these labels alone"],
  ]);
  const replace = h("input", { type: "checkbox" });
  const drop = dropZone("Add a labelled file (optional)", "It needs SMILES, and a column headed “easy” with 1 or 0");
  const [stored, outcome, cards] = [new Outlet(), new Outlet(), new Outlet()];
  const listModels = () => cards.load(async () => (await refreshModels()).map(modelCard));

  const train = () =>
    outcome.act(async () => {
      fill(outcome.element, note("Training. Thousands of labels can take a few minutes."));
      const options = { id: id.value, recipe: recipe.value, replace: replace.checked };
      const files = drop.files();
      const training = await (files.length > 0 ? upload("v1/models", files, options) : post("v1/models", options));
      await listModels();
      return report(training);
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

  const controls = div(
    "row",
    field("Name", id),
    field("Recipe", recipe),
    submit("Train"),
    check("Replace a model of this name", replace),
  );
  const element = div(
    "view",
    heading("Models", "Train a model on your lab’s labels, then choose it wherever a model is asked for."),
    card("Train your lab’s model", stored.element, form(train, drop.element, controls), outcome.element),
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
