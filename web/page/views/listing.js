// Reads one of a job's listings into a table, where sorting and filtering need no more requests.

import { get, pause } from "../lib/api.js";
import { div, fill, note, Outlet } from "../lib/dom.js";
import { count, downloads, TABLE_FORMATS } from "../lib/show.js";

/** A short first page shows at once; the rest follows behind it. */
const [FIRST_PAGE, LATER_PAGES] = [200, 10_000];
const MAX_ROWS = 200_000;
/** A listing that keeps changing is read for at most one part in this many of the time. */
const REST = 10;

/**
 * @template Row
 * @typedef {object} Source
 * @property {Job} job
 * @property {"results" | "tried" | "precursors" | "order" | "weigh-out"} name
 * @property {(rows: any[]) => Row[]} [adapt] Reshapes a page, or drops rows from it.
 * @property {number} [expected] Reading stops at this many rows.
 * @property {string[]} [formats]
 * @property {() => import("../lib/api.js").Query} [query] What the service filters or scales the rows by.
 * @property {() => import("../lib/api.js").Query} [downloadQuery] By default the same.
 */

/**
 * @template Row
 * @param {Source<Row>} source
 * @param {import("../lib/table.js").DataTable<Row>} table
 * @param {AbortSignal} visit
 */
export function listing(
  {
    job,
    name,
    adapt = (rows) => rows,
    expected = Infinity,
    formats = TABLE_FORMATS,
    query = () => ({}),
    downloadQuery = query,
  },
  table,
  visit,
) {
  const path = `v1/jobs/${job.id}/${name}`;
  const status = new Outlet();
  let [shown, stale, reading] = [0, false, false];

  /** @param {AbortSignal} signal */
  async function read(signal) {
    /** @type {Row[]} */
    let rows = [];
    let cursor = null;
    const filters = query();
    do {
      const page = await get(path, { ...filters, cursor, limit: cursor ? LATER_PAGES : FIRST_PAGE }, signal);
      rows = rows.concat(adapt(page.results)).slice(0, MAX_ROWS);
      cursor = rows.length < expected ? page.next : null;
      // On a second reading, the table keeps its rows until there are as many new ones.
      if (rows.length >= shown || !cursor) {
        table.setRows(rows);
        shown = rows.length;
        if (cursor)
          fill(status.element, note("More rows are on their way. Sorting and filtering take them in as they come."));
      }
    } while (cursor && rows.length < MAX_ROWS);
    return (
      cursor && note(`Only the first ${count(MAX_ROWS)} rows are shown, sorted and filtered. A download has them all.`)
    );
  }

  async function refresh() {
    stale = true;
    if (reading) return;
    reading = true;
    while (stale && !visit.aborted) {
      stale = false;
      const started = performance.now();
      await status.load(read, visit);
      await pause(REST * (performance.now() - started));
    }
    reading = false;
  }

  refresh();
  const offer = downloads(path, `${name}-${job.id}`, formats, downloadQuery);
  const unfiltered = note("The download has every row, whatever the filters in the table’s heading.");
  table.onFilter(() => Object.assign(unfiltered, { hidden: !table.hasOwnFilter }));
  unfiltered.hidden = true;
  /** Reads it again at once, because its query has changed. Rows for the old one must not stay. */
  function reload() {
    table.setRows([]);
    shown = 0;
    status.load(read, visit);
  }
  return { element: div("stack", status.element, table.element, offer, unfiltered), refresh, reload };
}
