"""Prints pymatgen's energy above the hull for every Nth test row of formation.csv, as JSON.

Usage: hull.py FORMATION_CSV N. The seconds are CPU time for building and asking the diagrams.
"""

import csv
import json
import sys
import time
from collections import defaultdict
from itertools import combinations

from pymatgen.analysis.phase_diagram import PDEntry, PhaseDiagram
from pymatgen.core import Composition


def entry(formula: str, energy_per_atom: float) -> PDEntry:
    composition = Composition(formula)
    return PDEntry(composition, energy_per_atom * composition.num_atoms)


def symbols(phase: PDEntry) -> tuple[str, ...]:
    return tuple(sorted(element.symbol for element in phase.composition.elements))


def main(path: str, every: int) -> None:
    systems: dict[tuple[str, ...], list[PDEntry]] = defaultdict(list)
    tests = []
    with open(path, encoding="utf-8") as file:
        for row in csv.DictReader(file):
            phase = entry(row["formula"], float(row["formation_energy"]))
            systems[symbols(phase)].append(phase)
            if row["split"] == "test":
                tests.append((row["formula"], phase))
    diagrams: dict[tuple[str, ...], PhaseDiagram] = {}
    energies = {}
    start = time.process_time()
    for formula, phase in tests[::every]:
        system = symbols(phase)
        if system not in diagrams:
            parts = (part for size in range(len(system)) for part in combinations(system, size + 1))
            compounds = [other for part in parts for other in systems.get(part, [])]
            diagrams[system] = PhaseDiagram([entry(symbol, 0) for symbol in system] + compounds)
        energies[formula] = diagrams[system].get_e_above_hull(phase)
    print(json.dumps({"ehull": energies, "seconds": time.process_time() - start}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
