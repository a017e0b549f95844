// Molecules drawn by the service. They are shown as images, in which no script can run.

import { send } from "./api.js";
import { button, div, fill, h, note, popUp } from "./dom.js";

const KEPT = 500;

/** @type {Map<string, Promise<Blob>>} The oldest first. */
const drawings = new Map();

/**
 * @param {Blob} svg
 * @param {string} alt
 */
export async function picture(svg, alt) {
  const image = h("img", { src: URL.createObjectURL(svg), alt });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

/**
 * Gives the image, or else a line that says why there is none.
 * @param {string} smiles
 * @param {ModelRef} [explained] The model whose reasons are coloured onto the atoms.
 */
export async function draw(smiles, explained) {
  const key = `${explained?.sha256} ${smiles}`;
  const svg =
    drawings.get(key) ?? send("v1/drawing", { smiles, explain: explained?.id }).then((response) => response.blob());
  drawings.set(key, svg);
  if (drawings.size > KEPT) drawings.delete(drawings.keys().next().value ?? key);
  try {
    return await picture(await svg, smiles);
  } catch (error) {
    drawings.delete(key);
    return note(`Not drawn: ${/** @type {Error} */ (error).message}`);
  }
}

/**
 * A box of fixed size that fills when its drawing arrives, and enlarges it on a click.
 * @param {string | undefined} smiles
 * @param {ModelRef} [explained]
 */
export function drawing(smiles, explained) {
  if (!smiles) return null;
  const enlarge = async () => {
    const large = div("drawing enlarged", await draw(smiles, explained));
    popUp("Structure", large, h("code", {}, smiles)).classList.add("broad");
  };
  const box = button(null, enlarge, "drawing");
  box.title = "Enlarge";
  draw(smiles, explained).then((image) => fill(box, image));
  return box;
}
