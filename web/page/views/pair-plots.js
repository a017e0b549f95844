// A screening at a glance: all its pairs' difficulties, its cages' cavities, and its selections.

import { card, fill, h, note } from "../lib/dom.js";
import { COLOURS, legend, Plot, span } from "../lib/plot.js";
import { count, counted, fixed, percent } from "../lib/show.js";
import { plainTable } from "../lib/table.js";
import { showPair } from "./cage.js";

/**
 * In the order of painting. Rings are predicted, and discs measured. The legend's styles repeat the colours.
 * @satisfies {Record<string, {colour: string, ring: string | undefined, meaning: string}>}
 */
const DOTS = {
  unlikely: { colour: "#fff8", ring: "#a3afba", meaning: "predicted to collapse" },
  unjudged: { colour: "#fff8", ring: "#a3afba", meaning: "predicted" },
  likely: { colour: "#fff8", ring: COLOURS.accent, meaning: "predicted to stay open" },
  collapsed: { colour: "#a3afba", ring: undefined, meaning: "collapsed" },
  undetermined: { colour: "#e69f00", ring: undefined, meaning: "undetermined" },
  persistent: { colour: COLOURS.accent, ring: undefined, meaning: "persistent" },
};
/** Differences in ease under this mean nothing, and must not fill the plot. */
const LEAST_EASE_SPAN = 0.02;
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
 * What a pair's dot stands for: its measured cage, or else its prediction.
 * @param {Pair} pair
 * @returns {{pair: Pair, ease: number, cavity: number, kind: keyof typeof DOTS}[]}
 */
function dotOf(pair) {
  const { cage, predicted, error } = pair;
  const ease = 1 - (pair.difficulty ?? 0);
  if (cage) return [{ pair, ease, cavity: Math.max(cage.cavity_diameter, 0), kind: cage.label }];
  if (!predicted || error) return [];
  const { persistence, cavity_diameter: cavity } = predicted;
  return [{ pair, ease, cavity, kind: persistence === null ? "unjudged" : persistence >= 0.5 ? "likely" : "unlikely" }];
}

/**
 * Plots the rows that pass the table's filters.
 * @param {import("../lib/table.js").DataTable<Pair>} table
 * @param {ScreeningSummary} summary
 */
export function cavityPlot(table, { goal, topology }) {
  const key = h("div");
  const plot = new Plot("Ease against cavity", "wide", (pen) => {
    const dots = table.passing.flatMap(dotOf);
    const kinds = Object.entries(DOTS).filter(([kind]) => dots.some((dot) => dot.kind === kind));
    fill(key, legend(kinds.map(([kind, { meaning }]) => /** @type {[string, string]} */ ([kind, meaning])).reverse()));
    if (dots.length === 0) return pen.text("No cage to show", pen.width / 2, pen.height / 2);
    const limits = [goal?.min_cavity, goal?.max_cavity].filter((limit) => typeof limit === "number");
    const across = {
      title: "Cavity diameter (Å)",
      ...span(dots.map(({ cavity }) => cavity).concat(0, limits)),
      min: 0,
    };
    const up = {
      title: "Ease (1 − difficulty)",
      ...span(
        dots.map(({ ease }) => ease),
        LEAST_EASE_SPAN,
      ),
    };
    const { x, y } = pen.axes(across, up);
    if (limits.length > 0) {
      const [left, right] = [x(goal?.min_cavity ?? 0), x(goal?.max_cavity ?? across.max)];
      pen.context.fillStyle = `${COLOURS.accent}18`;
      pen.context.fillRect(left, y(up.max), right - left, y(up.min) - y(up.max));
      pen.text("goal", (left + right) / 2, y(up.max) - 9, { colour: COLOURS.accent });
    }
    const radius = dots.length > 500 ? 2 : 4.5;
    for (const [kind, { colour, ring, meaning }] of kinds) {
      // Of many thousand pairs, most would land on a pixel that has its dot already.
      const taken = new Set();
      for (const { pair, ease, cavity } of dots.filter((dot) => dot.kind === kind)) {
        const pixel = Math.round(x(cavity) / 2) * pen.height + Math.round(y(ease) / 2);
        if (taken.has(pixel)) continue;
        taken.add(pixel);
        const tip = () => `${goal ? "Build" : "Rank"} ${count(pair.rank)}: ${meaning}, ${fixed(cavity, 1)} Å`;
        const spot = { x: x(cavity), y: y(ease), tip, pick: () => showPair(pair, topology) };
        pen.dot(spot, radius, colour, ring);
        pen.spots.push(spot);
      }
    }
  });
  table.onFilter(() => plot.redraw());
  return card("Ease against cavity", plot.element, key);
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
