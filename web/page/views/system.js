// Every ratio of a chemical system: a curve for two elements, a triangle for three.

import { post } from "../lib/api.js";
import { div, field, form, h, note, Outlet, submit } from "../lib/dom.js";
import { modelPicker } from "../lib/models.js";
import { COLOURS, Plot, scoreColour } from "../lib/plot.js";
import { counted, fixed, formula, plainFormula, score, warnings } from "../lib/show.js";
import { DataTable, search } from "../lib/table.js";
import { compositionTip, mapOffer, scoreLegend } from "./map.js";

/** More than the service scores for any system. */
const EVERY_RATIO = 50_000;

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
  return new Plot(`Synthesizability along ${first}–${second}`, "wide", (pen) => {
    const { x, y } = pen.axes(
      { title: `Atomic fraction of ${second} in ${first}–${second}`, min: 0, max: 1 },
      { title: "Synthesizability", min: 0, max: 1 },
    );
    pen.segment(x(0), y(model.threshold), x(1), y(model.threshold), COLOURS.muted, 1, true);

    const points = along.map((row) => [x(row.fractions[second]), y(row.synthesizability)]);
    pen.line(points, COLOURS.rest);
    paintRatios(pen, results, (row) => ({ x: x(row.fractions[second]), y: y(row.synthesizability) }));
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
function readElements(text) {
  const words = text.match(/[^\s,;/+\p{Dash}]+/gu) ?? [];
  const symbols = words.length === 1 ? words[0].split(/(?=[A-Z])/) : words;
  return symbols.map((symbol) => symbol[0].toUpperCase() + symbol.slice(1).toLowerCase());
}

/**
 * @param {string[]} elements
 * @param {string} model
 * @param {AbortSignal} signal
 */
async function explored(elements, model, signal) {
  /** @type {(elements: string[]) => Promise<Exploration>} */
  const explore = (elements) => post("v1/explore", { elements, model, limit: EVERY_RATIO }, signal);
  const system = await explore(elements);
  let plot = elements.length === 2 ? curve(elements, system) : undefined;
  if (elements.length === 3) {
    const edges = await Promise.all(elements.map((_, at) => explore(elements.toSpliced(at, 1))));
    const rows = [system, ...edges].flatMap(({ results }) => results);
    rows.sort((a, b) => b.synthesizability - a.synthesizability);
    plot = triangle(elements, rows);
  }
  const table = new DataTable(
    [
      { title: "Formula", cell: (row) => h("b", {}, formula(row.formula)) },
      {
        title: "Synthesizability",
        cell: (row) => score(row.synthesizability, row.synthesizable),
        sort: (row) => row.synthesizability,
      },
      { title: "Known", cell: (row) => (row.known ? "listed" : note("not listed")), sort: (row) => -row.known },
    ],
    [search("Formula", (row) => [row.formula])],
    system.results,
  );
  table.element.classList.add("brief");
  const summary = note(
    `${counted(system.results.length, "ratio")} with coefficients up to ${system.max_coefficient}`,
    elements.length === 3 && ", and the binaries on the edges",
    `. The threshold is ${fixed(system.model.threshold)}`,
    elements.length === 2 && " (dashed)",
    ". “Not listed” does not mean new.",
  );
  const figure = plot && div("stack", plot.element, scoreLegend());
  const layout = div(elements.length === 3 ? "split" : "stack", figure, table.element);
  return [
    div("card", h("h2", {}, elements.join("–")), summary, warnings(system.warnings), layout),
    mapOffer(() => table.passing, model),
  ];
}

export function systemExplorer() {
  const elements = h("input", { required: true, placeholder: "Li Fe O", spellcheck: false, autocapitalize: "off" });
  const model = modelPicker("synthesizability");
  const results = new Outlet();
  const run = () => results.load((signal) => explored(readElements(elements.value), model.value, signal));
  const controls = form(
    run,
    div("row", field("Elements", elements), field("Model", model), submit("Explore")),
    note("Two elements give a curve, three a triangle, and up to six a ranked list."),
  );
  return div("stack", div("card", controls), results.element);
}
