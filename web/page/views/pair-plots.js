// A screening at a glance: all its pairs' difficulties, its cages' cavities, and its selections.

import { card, note } from "../lib/dom.js";
import { COLOURS, legend, Plot, span } from "../lib/plot.js";
import { count, counted, fixed, percent } from "../lib/show.js";
import { plainTable } from "../lib/table.js";
import { showCage } from "./pairs.js";

/** The legend's styles repeat them. */
const CAGE_COLOURS = { collapsed: "#a3afba", undetermined: "#e69f00", persistent: COLOURS.accent };
const compact = new Intl.NumberFormat("en-US", { notation: "compact" });

/** @param {ScreeningSummary} summary */
export function distribution({ histogram, cutoff, pairs, selected }) {
  const step = 1 / histogram.length;
  const plot = new Plot(`The difficulties of ${counted(pairs, "pair")}`, "wide", (pen) => {
    const { x, y } = pen.axes(
      { title: "Pair difficulty", min: 0, max: 1 },
      { title: "Pairs", min: 0, max: Math.max(5, ...histogram) * 1.05, format: compact.format },
    );
    const cut = x(cutoff ?? 0);
    histogram.forEach((height, bin) => {
      const [left, right] = [x(bin * step), x((bin + 1) * step) - 1];
      const split = Math.min(Math.max(cut, left), right);
      pen.context.fillStyle = COLOURS.accent;
      pen.context.fillRect(left, y(height), split - left, y(0) - y(height));
      pen.context.fillStyle = COLOURS.rest;
      pen.context.fillRect(split, y(height), right - split, y(0) - y(height));
      const tip = () => `${fixed(bin * step)} to ${fixed((bin + 1) * step)}: ${counted(height, "pair")}`;
      if (height > 0) pen.spots.push({ x: (left + right) / 2, y: y(height), tip });
    });
    if (cutoff === null) return;
    pen.segment(cut, y(0), cut, 6, COLOURS.known, 1.5, true);
    const [align, shift] = cutoff < 0.6 ? /** @type {const} */ (["left", 6]) : /** @type {const} */ (["right", -6]);
    pen.text(`cut-off ${fixed(cutoff, 3)}`, cut + shift, 12, { align, colour: COLOURS.known });
  });
  const kept = `${count(selected)} of ${counted(pairs, "pair")} selected`;
  return card(
    "Difficulty of all pairs",
    plot.element,
    note(kept, cutoff !== null && `, up to a difficulty of ${fixed(cutoff, 3)}`, "."),
  );
}

/**
 * Plots the rows that pass the table's filters.
 * @param {import("../lib/table.js").DataTable<Pair>} table
 */
export function cavityPlot(table) {
  const plot = new Plot("Cavity against difficulty", "wide", (pen) => {
    const built = table.passing.flatMap((pair) =>
      pair.cage ? [{ pair, cage: pair.cage, difficulty: pair.difficulty ?? 0 }] : [],
    );
    if (built.length === 0) return pen.text("No built cage to show", pen.width / 2, pen.height / 2);
    const { x, y } = pen.axes(
      { title: "Pair difficulty", ...span(built.map(({ difficulty }) => difficulty)) },
      { title: "Cavity diameter (Å)", ...span([0, ...built.map(({ cage }) => cage.cavity_diameter)]) },
    );
    for (const [label, colour] of Object.entries(CAGE_COLOURS)) {
      for (const { pair, cage, difficulty } of built.filter(({ cage }) => cage.label === label)) {
        const tip = () => `Rank ${count(pair.rank)}: ${label}, ${fixed(cage.cavity_diameter, 1)} Å`;
        const spot = { x: x(difficulty), y: y(cage.cavity_diameter), tip, pick: () => showCage(pair) };
        pen.dot(spot, built.length > 500 ? 2 : 4.5, colour);
        pen.spots.push(spot);
      }
    }
  });
  table.onFilter = () => plot.redraw();
  const labels = Object.keys(CAGE_COLOURS).reverse();
  return card("Cavity against difficulty", plot.element, legend(labels.map((label) => [label, label])));
}

/** @param {ScreeningSummary} summary */
export function selections(summary) {
  if (summary.selections.length < 2) return null;
  /** @type {import("../lib/table.js").Column<SelectionSummary>[]} */
  const columns = [
    { title: "Selected by", cell: (row) => row.name },
    { title: "Pairs", className: "number", cell: (row) => count(row.selected) },
    { title: "Cut-off", className: "number", cell: (row) => fixed(row.cutoff, 3) },
  ];
  if (summary.cages) {
    /** @param {SelectionSummary} row */
    const cell = ({ cages }) =>
      cages?.built ? `${count(cages.persistent)} (${percent(cages.persistent / cages.built)})` : "–";
    columns.push({ title: "Persistent cages", className: "number", cell });
  }
  return card("Selections", plainTable(summary.selections, columns));
}
