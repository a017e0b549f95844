// Plots on a canvas, which stays quick with 100,000 points. They redraw to fit their box.

import { div, fill, h } from "./dom.js";

export const COLOURS = {
  ink: "#1c2733",
  muted: "#5b6875",
  rule: "#e3e8ec",
  rest: "#b9c4cd",
  accent: "#0b6e6e",
  known: "#c2410c",
};
/** Scores of 0, 0.25, 0.5, 0.75 and 1. The `.ramp` style repeats them. */
const RAMP = [
  [226, 232, 237],
  [176, 219, 208],
  [92, 184, 170],
  [20, 128, 134],
  [12, 58, 92],
];
const FONT = "12px system-ui, sans-serif";
/** How near the pointer must come to a dot, in pixels. */
const REACH = 14;

/** @param {number} score From 0 to 1. */
export function scoreColour(score) {
  const place = score * (RAMP.length - 1);
  const below = Math.min(Math.floor(place), RAMP.length - 2);
  const mixed = RAMP[below].map((from, at) => from + (RAMP[below + 1][at] - from) * (place - below));
  return `rgb(${mixed.map(Math.round).join(" ")})`;
}

/**
 * @typedef {object} Spot A place that answers the pointer.
 * @property {number} x
 * @property {number} y
 * @property {() => string} tip
 * @property {() => void} [pick]
 */

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {number} min
 * @property {number} max
 * @property {(value: number) => string} [format]
 */

/**
 * About five round numbers between the axis's ends.
 * @param {Axis} axis
 */
function ticks({ min, max }) {
  const rough = (max - min) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(min / step - 1e-9);
  const length = Math.floor(max / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(10)));
}

/**
 * The least and the most of some numbers, with a margin.
 * @param {Iterable<number>} values
 * @param {number} [least] The narrowest that the span may be. It grows downwards.
 */
export function span(values, least = 0) {
  let [min, max] = [Infinity, -Infinity];
  for (const value of values) [min, max] = [Math.min(min, value), Math.max(max, value)];
  if (min > max) return { min: 0, max: 1 };
  min = Math.min(min, max - least);
  const margin = (max - min || Math.abs(max) || 1) * 0.07;
  return { min: min - margin, max: max + margin };
}

/** One drawing of a plot, in CSS pixels. */
export class Pen {
  /** @type {Spot[]} */
  spots = [];
  /** @type {{x: number, y: number, half: number}[]} */
  #labels = [];

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} width
   * @param {number} height
   */
  constructor(context, width, height) {
    this.context = context;
    this.width = width;
    this.height = height;
    Object.assign(context, { font: FONT, textBaseline: "middle", lineJoin: "round" });
  }

  /**
   * @param {number[][]} points
   * @param {string} colour
   */
  line(points, colour, width = 1, dashed = false) {
    const { context } = this;
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.setLineDash(dashed ? [5, 4] : []);
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    context.stroke();
    context.setLineDash([]);
  }

  /**
   * @param {{x: number, y: number}} centre
   * @param {number} radius
   * @param {string} colour
   * @param {string} [ring]
   */
  dot({ x, y }, radius, colour, ring) {
    const { context } = this;
    context.fillStyle = colour;
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
    if (!ring) return;
    Object.assign(context, { strokeStyle: ring, lineWidth: 1.75 });
    context.stroke();
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {{align?: CanvasTextAlign, colour?: string, font?: string}} [style]
   */
  text(text, x, y, { align = "center", colour = COLOURS.muted, font = FONT } = {}) {
    const { context } = this;
    Object.assign(context, { textAlign: align, fillStyle: colour, strokeStyle: "#fffd", lineWidth: 3, font });
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
    context.font = FONT;
  }

  /**
   * Names a dot from above or below, unless both places are taken.
   * @param {string} text
   * @param {{x: number, y: number}} dot
   */
  label(text, dot) {
    const half = this.context.measureText(text).width / 2 + 3;
    const x = Math.min(Math.max(dot.x, half), this.width - half);
    const isFree = (/** @type {number} */ y) =>
      this.#labels.every((other) => Math.abs(other.y - y) > 13 || Math.abs(other.x - x) > other.half + half);
    const y = [dot.y - 13, dot.y + 14].find(isFree);
    if (y === undefined) return;
    this.#labels.push({ x, y, half });
    this.text(text, x, y, { colour: COLOURS.ink });
  }

  /**
   * Draws two axes with their grid, and gives the maps from values to pixels.
   * @param {Axis} across
   * @param {Axis} up
   */
  axes(across, up) {
    const [left, right, top, bottom] = [66, this.width - 16, 24, this.height - 44];
    /** @param {number} value */
    const x = (value) => left + ((value - across.min) / (across.max - across.min)) * (right - left);
    /** @param {number} value */
    const y = (value) => bottom - ((value - up.min) / (up.max - up.min)) * (bottom - top);
    for (const tick of ticks(up)) {
      this.segment(left, y(tick), right, y(tick), COLOURS.rule);
      this.text((up.format ?? String)(tick), left - 7, y(tick), { align: "right" });
    }
    for (const tick of ticks(across)) {
      this.segment(x(tick), bottom, x(tick), bottom + 4, COLOURS.rest);
      this.text((across.format ?? String)(tick), x(tick), bottom + 15);
    }
    this.segment(left, bottom, right, bottom, COLOURS.rest);
    this.text(across.title, (left + right) / 2, this.height - 9, { colour: COLOURS.ink });
    this.context.save();
    this.context.translate(9, (top + bottom) / 2);
    this.context.rotate(-Math.PI / 2);
    this.text(up.title, 0, 0, { colour: COLOURS.ink });
    this.context.restore();
    return { x, y };
  }

  /** @type {(x1: number, y1: number, x2: number, y2: number, colour: string, width?: number, dashed?: boolean) => void} */
  segment = (x1, y1, x2, y2, ...style) =>
    this.line(
      [
        [x1, y1],
        [x2, y2],
      ],
      ...style,
    );
}

export class Plot {
  #paint;
  #tip = h("div", { className: "tip", role: "tooltip", hidden: true });
  /** @type {Spot[]} */
  #spots = [];

  /**
   * @param {string} label What it shows, for those who cannot see it.
   * @param {"wide" | "square"} shape
   * @param {(pen: Pen) => void} paint
   */
  constructor(label, shape, paint) {
    this.#paint = paint;
    this.canvas = h("canvas", { role: "img", ariaLabel: label });
    this.element = div(`plot ${shape}`, this.canvas, this.#tip);
    this.canvas.onpointermove = (event) => this.#point(event);
    this.canvas.onclick = (event) => this.#point(event)?.pick?.();
    this.canvas.onpointerleave = () => Object.assign(this.#tip, { hidden: true });
    new ResizeObserver(() => this.redraw()).observe(this.element);
  }

  redraw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const context = this.canvas.getContext("2d");
    if (!width || !context) return;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    context.scale(devicePixelRatio, devicePixelRatio);
    const pen = new Pen(context, width, height);
    this.#paint(pen);
    this.#spots = pen.spots;
    this.#tip.hidden = true;
  }

  /**
   * Shows the tip of the spot nearest to the pointer. Of equally near ones, the last drawn wins.
   * @param {MouseEvent} event
   */
  #point({ offsetX, offsetY }) {
    /** @type {Spot | undefined} */
    let nearest;
    let least = REACH;
    for (const spot of this.#spots) {
      const distance = Math.hypot(spot.x - offsetX, spot.y - offsetY);
      if (distance <= least) [nearest, least] = [spot, distance];
    }
    this.#tip.hidden = !nearest;
    this.canvas.classList.toggle("pickable", Boolean(nearest?.pick));
    if (nearest) {
      fill(this.#tip, nearest.tip());
      const left = Math.min(nearest.x - this.#tip.offsetWidth / 2, this.element.clientWidth - this.#tip.offsetWidth);
      Object.assign(this.#tip.style, { left: `${Math.max(left, 0)}px`, top: `${nearest.y}px` });
    }
    return nearest;
  }
}

/** @param {[className: string, meaning: string][]} entries */
export const legend = (entries) =>
  div(
    "legend",
    entries.map(([className, meaning]) => h("span", {}, h("i", { className }), meaning)),
  );
