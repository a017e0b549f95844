// The form that takes formulas or molecules: pasted ones are scored at once, files become a job.

import { post, upload } from "../lib/api.js";
import { button, check, div, field, form, h, linesOf, Outlet, submit } from "../lib/dom.js";
import { CRYSTALS, dropZone, folderZone, TABLES } from "../lib/files.js";
import { modelPicker } from "../lib/models.js";
import { moreOptions, numberIn, tableOptions, textBox, thresholdInput, tickBox, wholeNumber } from "../lib/options.js";

/** @typedef {{model: string, threshold?: number}} Scoring */

const SUBJECTS = /** @type {const} */ ({
  compositions: {
    label: "Formulas, one a line",
    list: "formulas",
    field: "synthesizability",
    inputs: "formulas",
    extras: {
      charge_balance: "Charge balance",
      ehull: "Energy above the hull",
      hosts: "Hosts",
      analogues: "Nearest known",
      recipe: "Best recipe",
      embedding: "Embedding",
    },
  },
  smiles: {
    label: "SMILES, names or CAS numbers, one a line",
    list: "smiles",
    field: "difficulty",
    inputs: "molecules",
    extras: { canonical: "Canonical SMILES", explanation: "Explanation" },
  },
});

/**
 * Pasted molecules as a request's items. Each may be a SMILES, a CAS number or a name.
 * @param {string[]} lines
 */
export const moleculeItems = (lines) => lines.map((molecule) => ({ molecule }));

/** @param {Job} job */
export function openJob(job) {
  location.hash = `#/jobs/${job.id}`;
  return null;
}

/**
 * A button that makes a job of some results.
 * @param {"compositions" | "smiles"} kind
 * @param {() => object | undefined} request Nothing, if the form is not ready.
 * @param {Outlet} outcome
 */
export function saveAsJob(kind, request, outcome) {
  const save = button("Save as a job", () => {
    const body = request();
    if (body) outcome.act(() => post(`v1/jobs/${kind}`, body).then(openJob));
  });
  save.title = "A job has downloads, and a link to share";
  return save;
}

/**
 * A drop zone that makes a job of whatever it is given.
 * @param {keyof typeof SUBJECTS} kind
 * @param {string} label
 * @param {() => object} options
 * @param {Outlet} outcome
 */
export function jobZone(kind, label, options, outcome) {
  /** @param {File[]} files */
  const start = (files) => upload(`v1/jobs/${kind}`, files, options()).then(openJob);
  if (kind === "compositions") return folderZone(label, CRYSTALS, (files) => outcome.act(() => files.then(start)));
  const drop = dropZone(label, TABLES, () => outcome.act(() => start(drop.files()).finally(drop.clear)));
  return drop.element;
}

/**
 * Tick boxes for the fields that a job adds to its rows.
 * @param {keyof typeof SUBJECTS} kind
 * @param {string[]} [ticked]
 */
export function extraFields(kind, ticked = []) {
  const boxes = Object.entries(SUBJECTS[kind].extras).map(([name, label]) => ({
    name,
    label,
    box: tickBox(ticked.includes(name)),
  }));
  return {
    element: div(
      "row",
      h("span", { className: "note" }, "Add to a job’s rows:"),
      boxes.map(({ label, box }) => check(label, box)),
    ),
    values: () => boxes.filter(({ box }) => box.checked).map(({ name }) => name),
  };
}

/** Compositions have a tab for their shortlists. */
function moleculeShortlist() {
  const [top, distinct, passing] = [wholeNumber({ placeholder: "All" }), tickBox(), tickBox()];
  return {
    field: field("In a job, keep only the easiest", top),
    element: div("row", check("In a job, merge duplicates", distinct), check("In a job, keep only easy ones", passing)),
    values: () =>
      top.value || distinct.checked || passing.checked
        ? { sort: "score", top_k: numberIn(top), distinct: distinct.checked, passing: passing.checked }
        : undefined,
  };
}

/**
 * @param {keyof typeof SUBJECTS} kind
 * @param {string[]} example
 * @param {(inputs: string[], scoring: Scoring, signal: AbortSignal) => Promise<Child>} scored
 */
export function pasteForm(kind, example, scored) {
  const subject = SUBJECTS[kind];
  const text = textBox({ rows: 5, required: true, placeholder: example.slice(0, 3).join("\n") });
  const [model, threshold] = [modelPicker(subject.field), thresholdInput()];
  const [table, extras] = [tableOptions(subject.inputs), extraFields(kind)];
  const shortlist = kind === "smiles" ? moleculeShortlist() : undefined;
  const [results, submission] = [new Outlet(), new Outlet()];
  const scoring = () => ({ model: model.value, threshold: numberIn(threshold) });
  const jobOptions = () => ({ ...scoring(), include: extras.values(), keep: shortlist?.values() });
  const run = () => results.load((signal) => scored(linesOf(text), scoring(), signal));
  const drop = jobZone(kind, "Or score whole files", () => ({ ...jobOptions(), ...table.values() }), submission);
  const pasted = () => {
    if (!text.form?.reportValidity()) return;
    return { [subject.list]: kind === "smiles" ? moleculeItems(linesOf(text)) : linesOf(text), ...jobOptions() };
  };
  const tryExample = button("Try an example", () => {
    text.value = example.join("\n");
    run();
  });
  model.onchange = () => text.value && run();
  text.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) text.form?.requestSubmit();
  };
  const controls = form(
    run,
    div("split", field(subject.label, text), drop),
    moreOptions([field("Threshold", threshold), table.fields, shortlist?.field], shortlist?.element, extras.element),
    div("row", field("Model", model), submit("Score"), tryExample, saveAsJob(kind, pasted, submission)),
    submission.element,
  );
  return div("stack", div("card", controls), results.element);
}
