// Tables. A long one holds all its rows as data, and only one page of them as elements.

import { button, div, field, fill, h, note } from "./dom.js";
import { count } from "./show.js";

const PAGE_ROWS = 20;
const PRINTED_ROWS = 1000;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child} cell
 * @property {(row: Row) => number | undefined} [sort] Rows without a value come last.
 * @property {string} [className]
 * @property {(row: Row) => unknown} [when] The column shows only if this holds for some row.
 */

/**
 * @template Row
 * @typedef {object} Filter
 * @property {string} label
 * @property {HTMLInputElement | HTMLSelectElement} control It filters once it holds a value.
 * @property {(row: Row, value: string) => boolean} test
 * @property {string} [parameter] Its name in the API. Other lists share such a filter, so it stands outside the table.
 */

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
function bodyRows(columns, rows) {
  /** @type {(column: Column<Row>, row: Row) => Node} */
  const cell = (column, row) => {
    const element = h("td", { className: column.className ?? "" }, column.cell(row));
    // A narrow screen has no header row, so each cell names itself.
    element.dataset.title = column.title;
    return element;
  };
  return rows.map((row) => h("tr", {}, ...columns.map((column) => cell(column, row))));
}

/**
 * A short table, all of it shown.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 */
export function plainTable(rows, columns) {
  const titles = columns.map(({ title, className = "" }) => h("th", { className }, title));
  return div("scroll", h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, bodyRows(columns, rows))));
}

/**
 * A filter by text. Case counts only once a capital is typed, since Co is not CO.
 * @template Row
 * @param {string} placeholder
 * @param {(row: Row) => (string | number | undefined)[]} texts
 * @returns {Filter<Row>}
 */
export function search(placeholder, texts) {
  return {
    label: "Search",
    control: h("input", { type: "search", placeholder, spellcheck: false }),
    test(row, value) {
      const text = texts(row).join("\n");
      return text.includes(value) || text.toLowerCase().includes(value);
    },
  };
}

/** @template Row */
export class DataTable {
  /** @type {Row[]} */
  #rows = [];
  /** @type {Row[]} In the chosen order. */
  #sorted = [];
  /** @type {Row[]} Those of them that pass the filters. */
  passing = [];
  /** @type {{column: Column<Row>, sign: number} | undefined} */
  #order;
  #page = 0;
  #columns;
  #filters;
  #titles;
  #body = h("tbody");
  #range = h("span", { role: "status" });
  #empty = note("No row matches.");
  #previous = button("Previous", () => this.#turnTo(this.#page - 1));
  #next = button("Next", () => this.#turnTo(this.#page + 1));
  #number = h("input", { type: "number", min: "1", ariaLabel: "Page" });
  #pager = div("row", this.#previous, this.#number, this.#next);
  #controls = div("row");
  /** @type {(() => void)[]} */
  #listeners = [];
  /** @type {Column<Row>[]} */
  #shown = [];

  /**
   * @param {Column<Row>[]} columns
   * @param {Filter<Row>[]} filters
   * @param {Row[]} [rows]
   */
  constructor(columns, filters, rows = []) {
    this.#columns = columns;
    this.#filters = filters;
    this.#titles = columns.map((column) => {
      const title = column.sort ? button(column.title, () => this.#sortBy(column)) : column.title;
      return h("th", { className: column.className ?? "" }, title);
    });
    for (const { control } of filters) {
      control.addEventListener("input", () => this.#filter(0));
    }
    this.#number.onchange = () => this.#turnTo(Math.trunc(this.#number.valueAsNumber || 1) - 1);
    fill(
      this.#controls,
      filters.map(({ label, control, parameter }) => !parameter && field(label, control)),
    );
    const table = h("table", {}, h("thead", {}, h("tr", {}, this.#titles)), this.#body);
    this.element = div(
      "data",
      div("toolbar", this.#controls, div("row pager", this.#range, this.#pager)),
      div("scroll", table),
      this.#empty,
    );
    this.setRows(rows);
  }

  /**
   * Keeps the order, the filters and the page.
   * @param {Row[]} rows
   */
  setRows(rows) {
    this.#rows = rows;
    this.#shown = this.#columns.filter(({ when }) => !when || rows.some(when));
    this.#titles.forEach((title, at) => {
      title.hidden = !this.#shown.includes(this.#columns[at]);
    });
    this.#sort();
    this.#filter(this.#page);
  }

  /** @param {() => void} listener Hears that `passing` has changed. */
  onFilter(listener) {
    this.#listeners.push(listener);
  }

  /** @param {HTMLElement[]} buttons They stand beside the filters. */
  addAction(...buttons) {
    this.#controls.append(...buttons);
  }

  /** Prints the rows from this page on, and not only the few that fit a screen. */
  print() {
    this.#turnTo(this.#page, PRINTED_ROWS);
    addEventListener("afterprint", () => this.#turnTo(this.#page), { once: true });
    print();
  }

  /** Whether a filter that the service does not know is in use. */
  get hasOwnFilter() {
    return this.#filters.some(({ control, parameter }) => !parameter && control.value.trim());
  }

  /** @param {Column<Row>} column */
  #sortBy(column) {
    const sign = this.#order?.column === column ? -this.#order.sign : 1;
    this.#order = { column, sign };
    this.#titles.forEach((title, at) => {
      title.ariaSort = this.#columns[at] !== column ? null : sign > 0 ? "ascending" : "descending";
    });
    this.#sort();
    this.#filter(0);
  }

  #sort() {
    const rows = this.#rows;
    this.#sorted = rows;
    if (!this.#order) return;
    const { column, sign } = this.#order;
    const keys = Float64Array.from(rows, (row) => sign * (column.sort?.(row) ?? sign * Number.MAX_VALUE));
    const places = rows.map((_, at) => at).sort((a, b) => keys[a] - keys[b]);
    this.#sorted = places.map((at) => rows[at]);
  }

  /** @param {number} page */
  #filter(page) {
    this.passing = this.#sorted;
    for (const { control, test } of this.#filters) {
      const value = control.value.trim();
      if (value) this.passing = this.passing.filter((row) => test(row, value));
    }
    this.#turnTo(page);
    for (const listener of this.#listeners) listener();
  }

  /** @param {number} page */
  #turnTo(page, length = PAGE_ROWS) {
    const total = this.passing.length;
    const last = Math.max(Math.ceil(total / PAGE_ROWS) - 1, 0);
    this.#page = Math.min(Math.max(page, 0), last);
    const start = this.#page * PAGE_ROWS;
    const shown = this.passing.slice(start, start + length);
    fill(this.#body, bodyRows(this.#shown, shown));
    fill(this.#range, total > 0 && `${count(start + 1)}–${count(start + shown.length)} of ${count(total)}`);
    Object.assign(this.#number, { value: this.#page + 1, max: last + 1 });
    this.#previous.disabled = this.#page === 0;
    this.#next.disabled = this.#page === last;
    this.#pager.hidden = last === 0;
    this.#empty.hidden = total > 0 || this.#rows.length === 0;
  }
}
