// Folders, dropped or chosen, as files to upload.

import { zip } from "./zip.js";

/** @typedef {{path: string, file: File}} Entry */

/** The most `file` parts that the service takes in one form. */
const MAX_PARTS = 64;

const inOrder = new Intl.Collator("en", { numeric: true }).compare;

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Entry[]>}
 */
async function walk(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Entry[][]} */
  const found = [];
  // A reader gives a hundred entries at a time, and then none.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((...settle) => reader.readEntries(...settle));
    if (some.length === 0) return found.flat();
    found.push(...(await Promise.all(some.map(walk))));
  }
}

/**
 * The files of a drop, with those inside its folders. Call it before the drop's handler returns.
 * @param {DataTransfer} transfer
 */
export async function droppedEntries(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? walk(entry) : chosenEntries(file ? [file] : []);
  });
  return (await Promise.all(found)).flat();
}

/** @param {Iterable<File>} files */
export const chosenEntries = (files) =>
  [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

/**
 * A few loose files go as they are. A folder, or many files, go as one zip.
 * @param {Entry[]} entries
 */
export async function packed(entries) {
  if (entries.length === 0) throw new Error("That folder has no files.");
  const folder = entries.find(({ path }) => path.includes("/"))?.path.split("/")[0];
  if (!folder && entries.length <= MAX_PARTS) return entries.map(({ file }) => file);
  const sorted = entries.toSorted((a, b) => inOrder(a.path, b.path));
  return [await zip(`${folder ?? "files"}.zip`, sorted)];
}
