// Numbers, formulas and verdicts as a chemist reads them.

import { download } from "./api.js";
import { button, div, h, note, Outlet } from "./dom.js";

const FILES_SHOWN = 5;
const integers = new Intl.NumberFormat("en-GB");
const times = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} number */
export const count = (number) => integers.format(number);

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number | null | undefined} number */
export const fixed = (number, digits = 2) => number?.toFixed(digits).replace("-", "−") ?? "–";

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {string} timestamp */
export const time = (timestamp) => times.format(new Date(timestamp));

/**
 * A formula with its counts lowered. The 5 of `CuSO4.5H2O` is no count.
 * @param {string} text
 */
export const formula = (text) =>
  h(
    "span",
    { className: "formula" },
    text.split(/(?<=[a-z)\]])(\d+(?:\.\d+(?!\d*H2O))?)/i).map((part, at) => (at % 2 ? h("sub", {}, part) : part)),
  );

/**
 * The same as plain text, for a plot. Unicode has no lowered decimal point.
 * @param {string} text
 */
export const plainFormula = (text) =>
  text.includes(".") ? text : text.replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]);

/**
 * @param {string} text
 * @param {"good" | "fair" | "bad" | "plain"} tone
 */
export const badge = (text, tone) => h("span", { className: `badge ${tone}` }, text);

/**
 * A score from 0 to 1 with its bar, coloured by its verdict if it has one.
 * @param {number | undefined} value
 * @param {boolean} [good]
 */
export function score(value, good) {
  if (value === undefined) return null;
  const bar = h("i", { className: good === undefined ? "plain" : good ? "good" : "bad" });
  bar.style.width = `${100 * value}%`;
  return div("score", h("b", {}, fixed(value, 3)), h("span", {}, bar));
}

/** @param {Diagnostic[] | undefined} list */
export const warnings = (list) => list?.map(({ detail }) => div("warning", detail));

/**
 * An input as it was typed, with the cause of its error marked.
 * @param {Echo} row
 */
export function typed({ input, error }) {
  const at = error?.position;
  if (at === undefined) return h("code", {}, input);
  const characters = [...input];
  const mark = h("mark", {}, characters[at] ?? " ");
  return h("code", {}, characters.slice(0, at).join(""), mark, characters.slice(at + 1).join(""));
}

/** @param {{error?: Diagnostic, warnings?: Diagnostic[]}} row */
export const remarks = (row) => [row.error && div("error", row.error.detail), warnings(row.warnings)];

/**
 * What the index of substances knows of a molecule.
 * @param {Substance & {ids?: (string | number)[]}} molecule
 */
export function substance({ name, cas, listed, ids }) {
  const isShown = ids?.some((id) => String(id).toLowerCase() === name?.toLowerCase());
  const known = [!isShown && name, cas && `CAS ${cas}`].filter(Boolean).join(", ");
  const mark = badge("listed", "plain");
  mark.title = "On a chemical inventory. That is no promise that a vendor sells it.";
  return (known || listed) && note(known, known && " ", listed && mark);
}

/** @param {[label: string, value: Child][]} list */
export const facts = (list, className = "facts") =>
  h(
    "dl",
    { className },
    list.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))),
  );

/**
 * How an uploaded file was read.
 * @param {SourceFile} file
 */
function reading(file) {
  /** @type {(what: string, column: string | null) => Child} */
  const from = (what, column) => column && [`, ${what} from `, h("code", {}, column)];
  return note(
    h("b", {}, file.name || "Input"),
    `: ${counted(file.rows, "row")}`,
    from("read", file.input_column),
    from("ids", file.id_column),
    from("difficulties", file.difficulty_column),
  );
}

/**
 * The first few of a job's files. A folder can have thousands.
 * @param {SourceFile[]} files
 */
export const readings = (files) => [
  files.slice(0, FILES_SHOWN).map(reading),
  files.length > FILES_SHOWN && note(`and ${counted(files.length - FILES_SHOWN, "more file")}`),
];

/** @type {Record<string, string>} */
const FORMAT_NAMES = { xlsx: "Excel", parquet: "Parquet", ndjson: "JSON Lines" };
export const TABLE_FORMATS = ["csv", "xlsx", "parquet", "ndjson"];

/**
 * A button for each format that an answer can be saved in.
 * @param {string} path
 * @param {string} name
 * @param {string[]} formats
 * @param {() => import("./api.js").Query} [query]
 */
export function downloads(path, name, formats, query = () => ({}), label = "Download") {
  const outcome = new Outlet();
  /** @param {string} format */
  const offer = (format) =>
    button(FORMAT_NAMES[format] ?? format.toUpperCase(), () =>
      outcome.load(() => download(path, format, name, query()).then(() => null)),
    );
  return div("downloads", h("span", {}, label), formats.map(offer), outcome.element);
}
