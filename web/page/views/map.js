// A set of compositions, mapped by t-SNE of the model's embeddings.

import { pause, post } from "../lib/api.js";
import { button, card, div, note, Outlet } from "../lib/dom.js";
import { COLOURS, legend, Plot, scoreColour, span } from "../lib/plot.js";
import { count, counted, fixed, plainFormula } from "../lib/show.js";
import { tsne } from "../lib/tsne.js";

const MAX_POINTS = 1000;
const MAX_LABELS = 60;
/** How long the page is held at a time, in milliseconds. */
const SLICE = 30;

/** @param {{formula?: string, synthesizability?: number, known?: boolean}} row */
export const compositionTip = (row) =>
  `${plainFormula(row.formula ?? "")}: ${fixed(row.synthesizability, 3)}${row.known ? ", known" : ""}`;

export const scoreLegend = () =>
  legend([
    ["ramp", "synthesizability, 0 to 1"],
    ["known", "listed as known"],
  ]);

/**
 * @param {string[]} formulas
 * @param {string | undefined} model
 * @param {AbortSignal} signal
 */
async function mapped(formulas, model, signal) {
  if (formulas.length < 3) throw new Error("A map needs three different compositions or more.");
  const request = { formulas: formulas.slice(0, MAX_POINTS), model, include: ["embedding"] };
  /** @type {Batch<CompositionRow>} */
  const batch = await post("v1/score/composition/batch", request, signal);
  const rows = batch.results.filter((row) => row.embedding);
  let places = new Float64Array();
  let rested = performance.now();
  for (places of tsne(rows.map((row) => row.embedding ?? []))) {
    if (performance.now() - rested < SLICE) continue;
    await pause(0);
    signal.throwIfAborted();
    rested = performance.now();
  }

  const [across, up] = [0, 1].map((axis) => span(places.filter((_, at) => at % 2 === axis)));
  const plot = new Plot(`A map of ${counted(rows.length, "composition")}`, "wide", (pen) => {
    const spots = rows.map((row, at) => ({
      x: (pen.width * (places[2 * at] - across.min)) / (across.max - across.min),
      y: (pen.height * (places[2 * at + 1] - up.min)) / (up.max - up.min),
      row,
      tip: () => compositionTip(row),
    }));
    for (const spot of spots) {
      const ring = spot.row.known ? COLOURS.known : COLOURS.rest;
      pen.dot(spot, rows.length > 200 ? 3.5 : 5.5, scoreColour(spot.row.synthesizability ?? 0), ring);
    }
    const named = spots.toSorted((a, b) => Number(b.row.known) - Number(a.row.known)).slice(0, MAX_LABELS);
    for (const spot of named) pen.label(plainFormula(spot.row.formula ?? ""), spot);
    pen.spots = spots;
  });
  plot.element.classList.add("framed");
  const cut = formulas.length > MAX_POINTS && note(`The first ${count(MAX_POINTS)} of ${count(formulas.length)}.`);
  return [plot.element, scoreLegend(), cut];
}

/**
 * @param {() => {formula?: string}[]} rows
 * @param {string | undefined} model
 */
export function mapOffer(rows, model) {
  const map = new Outlet();
  const formulas = () => [...new Set(rows().flatMap((row) => row.formula ?? []))];
  const draw = button("Map these results", () => map.load((signal) => mapped(formulas(), model, signal)));
  const meaning = "Compositions that the model sees as alike lie together (t-SNE). Long distances mean little.";
  return card("Map", div("row", draw, note(meaning)), map.element);
}
