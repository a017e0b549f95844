// Reads the molfiles that the service writes: V2000, or V3000 past 999 atoms or bonds.

/**
 * @typedef {object} Structure
 * @property {{element: string, position: number[]}[]} atoms
 * @property {number[][]} bonds Two places in `atoms` each.
 */

/**
 * @param {string} text
 * @returns {Structure}
 */
export function readMolfile(text) {
  const [counts, ...lines] = text.split("\n").slice(3);
  if (counts.includes("V3000")) {
    /** @param {string} name */
    const block = (name) =>
      lines
        .slice(lines.indexOf(`M  V30 BEGIN ${name}`) + 1, lines.indexOf(`M  V30 END ${name}`))
        .map((line) => line.split(/ +/).slice(3));
    return {
      atoms: block("ATOM").map((fields) => ({ element: fields[0], position: fields.slice(1, 4).map(Number) })),
      bonds: block("BOND").map((fields) => fields.slice(1, 3).map((number) => Number(number) - 1)),
    };
  }
  /** @type {(line: string, width: number, length: number) => number[]} */
  const numbers = (line, width, length) =>
    Array.from({ length }, (_, at) => Number(line.slice(at * width, (at + 1) * width)));
  const [atoms, bonds] = numbers(counts, 3, 2);
  return {
    atoms: lines
      .slice(0, atoms)
      .map((line) => ({ element: line.slice(31, 34).trim(), position: numbers(line, 10, 3) })),
    bonds: lines.slice(atoms, atoms + bonds).map((line) => numbers(line, 3, 2).map((number) => number - 1)),
  };
}
