// The form that takes formulas or molecules: pasted ones are scored at once, files become a job.

import { post, upload } from "../lib/api.js";
import { button, div, field, form, h, linesOf, Outlet, submit } from "../lib/dom.js";
import { dropZone, TABLES } from "../lib/files.js";
import { modelPicker } from "../lib/models.js";

const SUBJECTS = /** @type {const} */ ({
  compositions: { label: "Formulas, one a line", list: "formulas", field: "synthesizability" },
  smiles: { label: "SMILES, names or CAS numbers, one a line", list: "smiles", field: "difficulty" },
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
 * @param {keyof typeof SUBJECTS} kind
 * @param {string[]} example
 * @param {(inputs: string[], model: string, signal: AbortSignal) => Promise<Child>} scored
 */
export function pasteForm(kind, example, scored) {
  const subject = SUBJECTS[kind];
  const placeholder = example.slice(0, 3).join("\n");
  const text = h("textarea", { rows: 5, required: true, spellcheck: false, autocapitalize: "off", placeholder });
  const model = modelPicker(subject.field);
  const [results, submission] = [new Outlet(), new Outlet()];
  const run = () => results.load((signal) => scored(linesOf(text), model.value, signal));
  const path = `v1/jobs/${kind}`;
  const drop = dropZone("Or score a whole file", TABLES, () =>
    submission.act(() => upload(path, drop.files(), { model: model.value }).then(openJob).finally(drop.clear)),
  );
  const keep = button("Save as a job", () => {
    if (!text.reportValidity()) return;
    const items = kind === "smiles" ? moleculeItems(linesOf(text)) : linesOf(text);
    submission.act(() => post(path, { [subject.list]: items, model: model.value }).then(openJob));
  });
  keep.title = "A job has downloads, and a link to share";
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
    div("split", field(subject.label, text), drop.element),
    div("row", field("Model", model), submit("Score"), tryExample, keep),
    submission.element,
  );
  return div("stack", div("card", controls), results.element);
}
