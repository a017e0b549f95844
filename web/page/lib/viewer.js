// A cage in three dimensions, as sticks around its cavity, painted from back to front.

import { check, div, h, note } from "./dom.js";
import { Plot } from "./plot.js";

/** @type {Record<string, number[]>} */
const ELEMENT_COLOURS = {
  H: [205, 210, 216],
  B: [240, 150, 150],
  C: [74, 84, 96],
  N: [40, 84, 230],
  O: [225, 45, 40],
  F: [110, 200, 90],
  Si: [200, 160, 110],
  P: [245, 130, 20],
  S: [220, 190, 20],
  Cl: [30, 175, 60],
  Br: [160, 45, 40],
  I: [140, 20, 150],
};
const OTHER_COLOUR = [220, 110, 190];
/** In radians. */
const TURN_A_PIXEL = 0.01;
/** @type {Record<string, number[]>} In pixels of dragging. */
const ARROWS = { ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15] };

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} centre
 * @param {number} radius
 */
function paintCavity(context, [x, y], radius) {
  const shading = context.createRadialGradient(x - radius / 3, y - radius / 3, radius / 10, x, y, radius);
  shading.addColorStop(0, "rgb(255 240 170 / 0.85)");
  shading.addColorStop(1, "rgb(232 165 20 / 0.8)");
  context.fillStyle = shading;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

/**
 * @param {import("./molfile.js").Structure} structure With its centre of mass at the origin.
 * @param {number} cavity Its diameter, in Å.
 */
export function viewer({ atoms, bonds }, cavity) {
  const reach = Math.max(...atoms.map(({ position }) => Math.hypot(...position))) + 0.6;
  let positions = atoms.map(({ position }) => position);
  let zoom = 1;
  const showCavity = h("input", { type: "checkbox", checked: cavity > 0, disabled: cavity <= 0 });
  const showHydrogens = h("input", { type: "checkbox", checked: true });

  const plot = new Plot(`A cage of ${atoms.length} atoms, in 3D`, "square", (pen) => {
    const scale = (zoom * Math.min(pen.width, pen.height)) / 2 / reach;
    /** @param {number[]} position */
    const project = ([x, y]) => [pen.width / 2 + x * scale, pen.height / 2 - y * scale];
    const shown = bonds.filter((ends) => showHydrogens.checked || ends.every((at) => atoms[at].element !== "H"));
    // Each half of a bond has its own atom's colour.
    const sticks = shown.flatMap((ends) => {
      const middle = positions[ends[0]].map((value, axis) => (value + positions[ends[1]][axis]) / 2);
      return ends.map((at) => ({ at, middle, depth: (positions[at][2] + middle[2]) / 2 }));
    });
    sticks.sort((a, b) => a.depth - b.depth);
    /** @param {(typeof sticks)[number]} stick */
    const paintStick = ({ at, middle, depth }) => {
      const { element } = atoms[at];
      const haze = 0.3 * (1 - depth / reach);
      const colour = (ELEMENT_COLOURS[element] ?? OTHER_COLOUR).map((full) => full + (255 - full) * haze);
      const width = scale * (element === "H" ? 0.2 : 0.34);
      pen.line([positions[at], middle].map(project), `rgb(${colour.join(" ")})`, width);
    };
    pen.context.lineCap = "round";
    // No atom is inside the cavity, so each is wholly behind it or before it.
    sticks.filter(({ depth }) => depth < 0).forEach(paintStick);
    if (showCavity.checked) paintCavity(pen.context, project([0, 0]), (scale * cavity) / 2);
    sticks.filter(({ depth }) => depth >= 0).forEach(paintStick);
  });

  /** @param {number[]} drag Pixels to the right, and down. */
  function turn(drag) {
    const [yaw, pitch] = drag.map((pixels) => pixels * TURN_A_PIXEL);
    positions = positions.map(([x, y, z]) => {
      const depth = z * Math.cos(yaw) - x * Math.sin(yaw);
      return [
        x * Math.cos(yaw) + z * Math.sin(yaw),
        y * Math.cos(pitch) - depth * Math.sin(pitch),
        y * Math.sin(pitch) + depth * Math.cos(pitch),
      ];
    });
    plot.redraw();
  }

  const { canvas } = plot;
  let pointer = [0, 0];
  canvas.tabIndex = 0;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointer = [event.clientX, event.clientY];
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    turn([event.clientX - pointer[0], event.clientY - pointer[1]]);
    pointer = [event.clientX, event.clientY];
  };
  canvas.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    turn(ARROWS[event.key]);
  };
  const magnify = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    zoom = Math.min(Math.max(zoom * 0.999 ** event.deltaY, 0.5), 4);
    plot.redraw();
  };
  canvas.addEventListener("wheel", magnify, { passive: false });
  for (const box of [showCavity, showHydrogens]) box.onchange = () => plot.redraw();

  const hint = note("Drag or use the arrow keys to turn it.");
  return div("viewer", plot.element, div("row", check("Cavity", showCavity), check("Hydrogens", showHydrogens), hint));
}
