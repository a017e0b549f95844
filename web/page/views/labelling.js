// Labelling: the questions, the pools that they come from, and the labellers' agreement.

import { get, remove, upload } from "../lib/api.js";
import { button, card, check, div, field, fill, form, h, heading, note, Outlet, options, submit } from "../lib/dom.js";
import { dropZone, TABLES } from "../lib/files.js";
import { tickBox } from "../lib/options.js";
import { count, counted, downloads, fixed, percent, readings, TABLE_FORMATS, typed } from "../lib/show.js";
import { plainTable } from "../lib/table.js";
import { questions } from "./questions.js";

const LABELLER = "synthscore.labeller";

/** @param {AbortSignal} signal */
async function agreementTables(signal) {
  /** @type {Agreement} */
  const { molecules, disputed, labellers, pairs } = await get("v1/labels/agreement", {}, signal);
  if (molecules === 0) return note("There are no labels yet.");
  const tallies = plainTable(labellers, [
    { title: "Labeller", cell: (row) => row.name },
    { title: "Yes", className: "number", cell: (row) => count(row.yes) },
    { title: "No", className: "number", cell: (row) => count(row.no) },
    { title: "Unsure", className: "number", cell: (row) => count(row.unsure) },
  ]);
  const agreement = plainTable(pairs, [
    { title: "Labellers", cell: (row) => row.labellers.join(" and ") },
    { title: "Both answered", className: "number", cell: (row) => count(row.shared) },
    { title: "Agreed", className: "number", cell: (row) => percent(row.agreed / row.shared) },
    { title: "Cohen’s κ", className: "number", cell: (row) => fixed(row.kappa) },
  ]);
  return [
    note(`${counted(molecules, "molecule")} labelled, ${count(disputed)} with both a yes and a no.`),
    tallies,
    pairs.length > 0
      ? [agreement, note("κ is 1 for full agreement, and 0 for what chance would give.")]
      : note("Agreement shows once two people have answered the same molecule."),
    downloads("v1/labels", "labels", TABLE_FORMATS),
  ];
}

/** @param {NewPool} pool */
const poolReport = (pool) => [
  h("p", { className: "notice good" }, `“${pool.name}” has ${counted(pool.molecules, "molecule")}.`),
  readings(pool.files),
  note(
    `${counted(pool.duplicates, "duplicate")} merged, ${counted(pool.rejected, "row")} left out.`,
    pool.added > 0 && ` Widening added ${count(pool.added)}.`,
  ),
  pool.rejections.map((row) => div("error", `Row ${row.row}, `, typed(row), `: ${row.error.detail}`)),
];

/** @returns {View} */
export function labellingView() {
  const name = h("input", { required: true, maxLength: 100, value: localStorage.getItem(LABELLER) ?? "" });
  const picker = h("select", { required: true });
  const [pools, change, agreement] = [new Outlet(), new Outlet(), new Outlet()];
  const sitting = div("stack");
  /** @type {ReturnType<typeof questions> | undefined} */
  let asking;
  /** @type {number | undefined} */
  let recount;

  function stop() {
    asking = undefined;
    fill(sitting);
  }

  function start() {
    localStorage.setItem(LABELLER, name.value);
    asking = questions(picker.value, name.value, () => {
      // Counting reads every label, so it waits for a pause in the answers.
      clearTimeout(recount);
      recount = setTimeout(() => agreement.load(agreementTables), 800);
    });
    fill(sitting, asking.element);
    asking.element.focus();
  }

  /** @param {Pool} pool */
  function deletePool(pool) {
    if (!confirm(`Delete the pool “${pool.name}”? Its labels stay.`)) return;
    change.act(async () => {
      await remove(`v1/labels/pools/${pool.id}`);
      listPools();
      return null;
    });
  }

  /** @param {string} [wanted] */
  const listPools = (wanted) =>
    pools.load(async (signal) => {
      /** @type {Pool[]} */
      const all = (await get("v1/labels/pools", {}, signal)).pools;
      const before = picker.value;
      fill(picker, options(all.map((pool) => [pool.id, `${pool.name} (${count(pool.molecules)})`])));
      picker.value = (all.find((pool) => pool.id === (wanted || before)) ?? all[0])?.id ?? "";
      if (picker.value !== before) stop();
      if (all.length === 0)
        return note("There is no pool yet. Add a file, or open a job and choose “Label these molecules”.");
      return plainTable(all, [
        { title: "Pool", cell: (pool) => pool.name },
        { title: "Molecules", className: "number", cell: (pool) => count(pool.molecules) },
        { title: "", className: "number", cell: (pool) => button("Delete", () => deletePool(pool), "link") },
      ]);
    });

  const widen = tickBox();
  const drop = dropZone("Add a pool", TABLES, () =>
    change.act(async () => {
      const files = drop.files();
      const name = [...files[0].name].slice(0, 100).join("");
      /** @type {NewPool} */
      const pool = await upload("v1/labels/pools", files, { name, expand: widen.checked }).finally(drop.clear);
      await listPools(pool.id);
      return poolReport(pool);
    }),
  );

  // An answer must never go to a name or a pool other than the one on the screen.
  name.oninput = stop;
  picker.onchange = stop;
  const element = div(
    "view",
    heading(
      "Labelling",
      "Teach a model what your lab can make. A quick judgement is enough: the paper’s chemists took 20 seconds.",
    ),
    div(
      "card",
      form(start, div("row", field("Your name", name), field("Pool", picker), submit("Start labelling"))),
      sitting,
    ),
    div(
      "split",
      card(
        "Pools",
        pools.element,
        check("Widen a new pool: add each core with the other functional groups", widen),
        drop.element,
        change.element,
      ),
      card("Labels", agreement.element),
    ),
  );
  return {
    title: "Labelling",
    element,
    enter(signal, pool) {
      listPools(pool);
      agreement.load(agreementTables);
      addEventListener("keydown", (event) => asking?.press(event), { signal });
    },
  };
}
