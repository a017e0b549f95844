// Candidates to make: the compounds of a chemical system, and substitutions in one compound.

import { post } from "../lib/api.js";
import { div, field, form, h, note, Outlet, select, submit } from "../lib/dom.js";
import { modelPicker } from "../lib/models.js";
import { moreOptions, numberIn, text, textIn, thresholdInput, wholeNumber } from "../lib/options.js";
import { COLOURS, Plot, scoreColour } from "../lib/plot.js";
import { counted, fixed, formula, percent, plainFormula, score, warnings } from "../lib/show.js";
import { DataTable, plainTable, search } from "../lib/table.js";
import { compositionTip, mapOffer, scoreLegend } from "./map.js";
import { saveAsJob } from "./paste.js";
import { benchSheetOffer } from "./recipes.js";

/** More than the service scores for any system. */
const EVERY_RATIO = 50_000;
/** The largest coefficient of the ratios that are plotted. */
const PLOTTED_COEFFICIENT = 20;
const SERIES_SHOWN = 12;

/**
 * @typedef {{formula: string, share: number}} Part
 * @typedef {{ehull?: number, energy_source?: string, decomposition?: Part[]}} Stability
 * @typedef {{formula: string, synthesizability: number, synthesizable: boolean, known: boolean} & Stability} Candidate
 * @typedef {Candidate & {replaced: string, by: string, fraction: number}} Substitution
 * @typedef {{replaced: string, by: string, synthesizability: number[], synthesizable_up_to: number}} Series
 */

/**
 * Compounds with their shares of the atoms.
 * @param {Part[] | undefined} parts
 */
export const mixture = (parts) =>
  parts &&
  div(
    "list",
    parts.map((part) =>
      h("span", {}, formula(part.formula), part.share < 1 && h("small", {}, ` (${percent(part.share)})`)),
    ),
  );

/** @type {import("../lib/table.js").Column<Stability>[]} */
export const HULL_COLUMNS = [
  {
    title: "Above hull (eV/atom)",
    className: "number",
    when: (row) => row.ehull !== undefined,
    cell: ({ ehull, energy_source }) =>
      ehull !== undefined && h("span", { title: energy_source }, energy_source === "predicted" && "≈ ", fixed(ehull)),
    sort: (row) => row.ehull,
  },
  { title: "Stable phases", when: (row) => row.decomposition, cell: (row) => mixture(row.decomposition) },
];

/** @type {import("../lib/table.js").Column<Candidate>[]} */
const CANDIDATE_COLUMNS = [
  { title: "Formula", cell: (row) => h("b", {}, formula(row.formula)) },
  {
    title: "Synthesizability",
    cell: (row) => score(row.synthesizability, row.synthesizable),
    sort: (row) => row.synthesizability,
  },
  { title: "Known", cell: (row) => (row.known ? "listed" : note("not listed")), sort: (row) => -row.known },
];

/**
 * @param {import("../lib/plot.js").Pen} pen
 * @param {Stoichiometry[]} rows The best first.
 * @param {(row: Stoichiometry) => {x: number, y: number}} place
 */
function paintRatios(pen, rows, place) {
  const spots = rows.map((row) => ({ ...place(row), row, tip: () => compositionTip(row) }));
  const known = spots.filter(({ row }) => row.known);
  // The best and the known go on top.
  for (const spot of spots.toReversed()) {
    pen.dot(spot, 1.6 + 2.6 * spot.row.synthesizability, scoreColour(spot.row.synthesizability));
  }
  for (const spot of known) pen.dot(spot, 4.5, scoreColour(spot.row.synthesizability), COLOURS.known);
  for (const spot of known) pen.label(plainFormula(spot.row.formula), spot);
  pen.spots = spots;
}

/**
 * @param {string[]} elements
 * @param {Exploration} system
 */
function curve([first, second], { results, model }) {
  const along = results.toSorted((a, b) => a.fractions[second] - b.fractions[second]);
  const best = results.toSorted((a, b) => b.synthesizability - a.synthesizability);
  return new Plot(`Synthesizability along ${first}–${second}`, "wide", (pen) => {
    const { x, y } = pen.axes(
      { title: `Atomic fraction of ${second} in ${first}–${second}`, min: 0, max: 1 },
      { title: "Synthesizability", min: 0, max: 1 },
    );
    pen.segment(x(0), y(model.threshold), x(1), y(model.threshold), COLOURS.muted, 1, true);

    const points = along.map((row) => [x(row.fractions[second]), y(row.synthesizability)]);
    pen.line(points, COLOURS.rest);
    paintRatios(pen, best, (row) => ({ x: x(row.fractions[second]), y: y(row.synthesizability) }));
  });
}

/**
 * @param {string[]} elements Left, right and top.
 * @param {Stoichiometry[]} rows
 */
function triangle(elements, rows) {
  return new Plot(`Synthesizability across ${elements.join("–")}`, "square", (pen) => {
    const rise = Math.sqrt(3) / 2;
    const side = Math.min(pen.width - 44, (pen.height - 64) / rise);
    const [left, base] = [(pen.width - side) / 2, (pen.height + side * rise) / 2];
    /** @param {number[]} fractions */
    const point = ([, right, top]) => [left + side * (right + top / 2), base - side * rise * top];
    for (let corner = 0; corner < 3; corner++) {
      /** @type {(own: number, next: number) => number[]} */
      const at = (own, next) => point([0, 1, 2].map((axis) => [own, next, 1 - own - next][(axis + 3 - corner) % 3]));
      for (let tenth = 0; tenth < 10; tenth++) {
        pen.line([at(tenth / 10, 0), at(tenth / 10, 1 - tenth / 10)], tenth ? COLOURS.rule : COLOURS.muted);
      }
      const [x, y] = at(1, 0);
      const style = { colour: COLOURS.ink, font: "600 16px system-ui, sans-serif" };
      pen.text(elements[corner], x, y + (corner === 2 ? -16 : 18), style);
    }
    paintRatios(pen, rows, (row) => {
      const [x, y] = point(elements.map((element) => row.fractions[element] ?? 0));
      return { x, y };
    });
  });
}

/**
 * The symbols in `Li-Fe-O`, `li, fe, o` or `LiFeO`.
 * @param {string} text
 */
export function readElements(text) {
  const words = text.match(/[^\s,;/+\p{Dash}]+/gu) ?? [];
  const symbols = words.length === 1 ? words[0].split(/(?=[A-Z])/) : words;
  return symbols.map((symbol) => symbol[0].toUpperCase() + symbol.slice(1).toLowerCase());
}

/** The options that both searches have. */
function searchOptions() {
  const [model, threshold, limit] = [
    modelPicker("synthesizability"),
    thresholdInput(),
    wholeNumber({ placeholder: "300" }),
  ];
  return {
    model,
    fields: [field("Most rows", limit), field("Threshold", threshold)],
    scoring: () => ({ model: model.value, threshold: numberIn(threshold) }),
    limit: () => numberIn(limit),
  };
}

/**
 * Lets a table of candidates go on to a bench sheet, or to a job and its downloads.
 * @template {Candidate} Row
 * @param {DataTable<Row>} table
 * @param {import("./paste.js").Scoring} scoring
 */
function offerNextSteps(table, scoring) {
  const outcome = new Outlet();
  const job = () => ({ formulas: table.passing.map((row) => row.formula), include: ["ehull"], ...scoring });
  table.addAction(
    benchSheetOffer(() => table.passing),
    saveAsJob("compositions", job, outcome),
    outcome.element,
  );
}

/**
 * @param {string[]} elements
 * @param {import("./paste.js").Scoring} scoring
 * @param {{sort?: string, limit?: number, max_coefficient?: number}} listed
 * @param {AbortSignal} signal
 */
async function explored(elements, scoring, listed, signal) {
  /** @type {(request: object) => Promise<Exploration>} */
  const explore = (request) => post("v1/explore", { ...scoring, ...request }, signal);
  /** @param {string[]} elements */
  const grid = (elements) => explore({ elements, max_coefficient: PLOTTED_COEFFICIENT, limit: EVERY_RATIO });
  const system = await explore({ elements, ...listed, include: ["ehull"] });
  let plot = elements.length === 2 ? curve(elements, await grid(elements)) : undefined;
  if (elements.length === 3) {
    const grids = await Promise.all([elements, ...elements.map((_, at) => elements.toSpliced(at, 1))].map(grid));
    const rows = grids.flatMap(({ results }) => results);
    rows.sort((a, b) => b.synthesizability - a.synthesizability);
    plot = triangle(elements, rows);
  }
  /** @type {DataTable<Stoichiometry & Stability>} */
  const table = new DataTable(
    [...CANDIDATE_COLUMNS, ...HULL_COLUMNS.slice(0, elements.length === 3 ? 1 : 2)],
    [search("Formula", (row) => [row.formula])],
    system.results,
  );
  table.element.classList.add("brief");
  offerNextSteps(table, scoring);
  const summary = note(
    `The ${counted(system.results.length, "ratio")} `,
    listed.sort === "score" ? "with the highest scores. " : "most likely to be compounds, the known ones first. ",
    plot && `The plot has every ratio with coefficients up to ${PLOTTED_COEFFICIENT}`,
    elements.length === 3 && ", and the binaries on the edges",
    plot && ". ",
    `The threshold is ${fixed(system.model.threshold)}`,
    elements.length === 2 && " (dashed)",
    ". “Not listed” does not mean new, and ≈ marks a predicted energy.",
  );
  const figure = plot && div("stack", plot.element, scoreLegend());
  const layout = div(elements.length === 3 ? "split" : "stack", figure, table.element);
  return [
    div("card", h("h2", {}, elements.join("–")), summary, warnings(system.warnings), layout),
    mapOffer(() => table.passing, scoring.model),
  ];
}

export function systemExplorer() {
  const elements = Object.assign(text("Li Fe O"), { required: true });
  const [shared, coefficient] = [searchOptions(), wholeNumber({ placeholder: "Search instead" })];
  const sort = select([
    ["plausibility", "Plausibility"],
    ["score", "Score"],
  ]);
  const results = new Outlet();
  const listed = () => ({ sort: textIn(sort), limit: shared.limit(), max_coefficient: numberIn(coefficient) });
  const run = () =>
    results.load((signal) => explored(readElements(elements.value), shared.scoring(), listed(), signal));
  const controls = form(
    run,
    div("row", field("Elements", elements), field("Model", shared.model), submit("Explore")),
    moreOptions([
      field("Rank by", sort),
      field("List every ratio with coefficients up to", coefficient),
      shared.fields,
    ]),
    note("Two elements give a curve, three a triangle, and up to six a ranked list."),
  );
  return div("stack", div("card", controls), results.element);
}

/** @type {import("../lib/table.js").Column<Series>[]} */
const SERIES_COLUMNS = [
  { title: "Series", cell: (series) => h("b", {}, `${series.by} for ${series.replaced}`) },
  { title: "Lowest score", cell: (series) => score(Math.min(...series.synthesizability)) },
  { title: "Synthesizable up to", className: "number", cell: (series) => percent(series.synthesizable_up_to) },
];

/**
 * @param {{formula: string, replace: Record<string, string[]>, step: number, limit?: number}} request
 * @param {import("./paste.js").Scoring} scoring
 * @param {AbortSignal} signal
 */
async function substituted(request, scoring, signal) {
  /** @type {Batch<Substitution> & {parent: Candidate, scored: number, series: Series[], warnings: Diagnostic[]}} */
  const answer = await post("v1/substitute", { ...request, ...scoring, include: ["ehull"] }, signal);
  /** @type {import("../lib/table.js").Column<Substitution>} */
  const change = { title: "Change", cell: (row) => `${row.by} for ${percent(row.fraction)} of ${row.replaced}` };
  /** @type {DataTable<Substitution>} */
  const table = new DataTable(
    [...CANDIDATE_COLUMNS, change, ...HULL_COLUMNS],
    [search("Formula", (row) => [row.formula])],
    answer.results,
  );
  offerNextSteps(table, scoring);
  const summary = note(
    `The best ${answer.results.length} of ${counted(answer.scored, "substitution")}. `,
    `The compound itself scores ${fixed(answer.parent.synthesizability, 3)}, and ≈ marks a predicted energy.`,
  );
  const title = h("h2", {}, formula(answer.parent.formula));
  const series = plainTable(answer.series.slice(0, SERIES_SHOWN), SERIES_COLUMNS);
  return [
    div("card", title, summary, warnings(answer.warnings), table.element),
    request.step < 1 && div("card", h("h2", {}, "The best series"), series),
  ];
}

export function substitutionExplorer() {
  const [compound, replaced, by] = ["LiFePO4", "Fe", "Mn Co"].map(text);
  compound.required = true;
  const step = select([
    ["1", "All at once"],
    ["0.5", "Halves"],
    ["0.333", "Thirds"],
    ["0.25", "Quarters"],
    ["0.2", "Fifths"],
    ["0.1", "Tenths"],
    ["0.05", "Twentieths"],
    ["0.01", "Hundredths"],
  ]);
  const shared = searchOptions();
  const results = new Outlet();
  by.oninput = () => {
    replaced.required = by.value.trim() !== "";
  };
  const run = () => {
    const substitutes = readElements(by.value);
    const replace = Object.fromEntries(readElements(replaced.value).map((element) => [element, substitutes]));
    const request = { formula: compound.value, replace, step: Number(step.value), limit: shared.limit() };
    results.load((signal) => substituted(request, shared.scoring(), signal));
  };
  const controls = form(
    run,
    div("row", field("Compound", compound), field("Replace", replaced), field("By", by), field("Steps", step)),
    moreOptions(shared.fields),
    div("row", field("Model", shared.model), submit("Rank substitutions")),
    note("Leave “Replace” or “By” empty to try every likely element."),
  );
  return div("stack", div("card", controls), results.element);
}
