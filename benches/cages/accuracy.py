"""The measurements of docs/cages.md that take too long for the reference suite.

    python benches/cages/accuracy.py seeds|windows|topologies DATA

DATA is the folder of reference data. Each command takes up to half an hour of CPU time.
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pywindow
from rdkit import Chem
from rdkit.Chem.EnumerateStereoisomers import EnumerateStereoisomers

BINARY = Path(__file__).parents[2] / "target/release/synthscore"
PAIRS = 20
MAX_ATOMS = 240
# pywindow's search sometimes runs away, to windows of 1e40 Å.
OVERFLOW = 100.0

Cage = dict[str, Any]


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def build(aldehyde: str, amine: str, *options: str) -> Cage:
    command = [str(BINARY), "cage", aldehyde, amine, "--format", "ndjson", *options]
    return dict(json.loads(subprocess.run(command, capture_output=True).stdout).get("cage", {}))


def mirrored(smiles: str) -> str:
    return smiles.replace("@", "@@").replace("@@@@", "@")


def chiral_pairs(data: Path) -> list[tuple[str, str]]:
    """Pairs of labelled.csv, drawn at random from those whose diamine can be chiral."""
    small = [row for row in rows(data / "cages/labelled.csv") if int(row["n_atoms"]) <= MAX_ATOMS]
    pairs = []
    for row in random.Random(0).sample(small, 3 * PAIRS):
        isomers = EnumerateStereoisomers(Chem.MolFromSmiles(row["amine_smiles"]))
        spelled = sorted(Chem.MolToSmiles(isomer) for isomer in isomers)
        chiral = [smiles for smiles in spelled if Chem.CanonSmiles(mirrored(smiles)) != smiles]
        pairs += [(row["aldehyde_smiles"], smiles) for smiles in chiral[:1]]
    return pairs[:PAIRS]


def seeds(data: Path) -> None:
    agreed, admitted, worst = 0, 0, 0.0
    for aldehyde, amine in chiral_pairs(data):
        cages = [build(aldehyde, amine, "--seed", seed) for seed in "012"]
        cavities = [cage["cavity_diameter"] for cage in cages]
        mirror = build(mirrored(aldehyde), mirrored(amine))
        worst = max(worst, abs(mirror["cavity_diameter"] - cavities[0]))
        agrees = max(cavities) - min(cavities) <= 0.5
        agreed += agrees
        admitted += not agrees and not any(cage["converged"] for cage in cages)
        print(aldehyde, amine, [round(cavity, 2) for cavity in cavities])
    print(f"seeds agree on {agreed} of {PAIRS}, and {admitted} more say that they did not converge")
    print(f"mirror images differ by at most {worst:.3f} Å")


def windows(data: Path) -> None:
    same = []
    for row in rows(data / "cages/check.csv")[::3]:
        with tempfile.TemporaryDirectory() as folder:
            file = f"{folder}/cage.xyz"
            cage = build(row["aldehyde_smiles"], row["amine_smiles"], "--effort=fast", "-o", file)
            molecule = pywindow.MolecularSystem.load_file(file).system_to_molecule()
        found = molecule.calculate_windows() if cage["cavity_diameter"] > 0 else None
        theirs = [] if found is None else sorted(found, reverse=True)
        if all(window < OVERFLOW for window in theirs):
            near = all(abs(a - b) <= 0.1 for a, b in zip(cage["windows"], theirs, strict=False))
            same.append(near and len(theirs) == len(cage["windows"]))
    print(f"the same windows in {sum(same)} of {len(same)}")


def topologies(data: Path) -> None:
    right: dict[bool, list[bool]] = {True: [], False: []}
    for row in rows(data / "cages/bench.csv"):
        ions = row["ions_seen"]
        if ions == "2+3" or (ions and "2+3" not in ions):
            pair = row["aldehyde_smiles"], row["amine_smiles"]
            built = build(*pair, "--effort=fast", "--topology=auto").get("topology")
            is_small = ions == "2+3"
            right[is_small].append(built is not None and (built == "Tri2Di3") == is_small)
    for name, found in (("only 2+3", right[True]), ("only larger", right[False])):
        print(f"{name}: {sum(found)} of {len(found)}")
    print(f"balanced accuracy {sum(sum(found) / len(found) for found in right.values()) / 2:.2f}")


if __name__ == "__main__":
    {"seeds": seeds, "windows": windows, "topologies": topologies}[sys.argv[1]](Path(sys.argv[2]))
