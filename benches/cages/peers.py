"""Times RDKit's MMFF94 gradient on a molfile, and pywindow on XYZ files, in seconds."""

import json
import sys
import time
import timeit

import pywindow
from rdkit import Chem
from rdkit.Chem import rdForceFieldHelpers

CALLS = 10
ROUNDS = 200


def gradient(molfile: str) -> float:
    molecule = Chem.MolFromMolFile(molfile, removeHs=False)
    properties = rdForceFieldHelpers.MMFFGetMoleculeProperties(molecule)
    field = rdForceFieldHelpers.MMFFGetMoleculeForceField(molecule, properties)
    return min(timeit.repeat(field.CalcGrad, number=CALLS, repeat=ROUNDS)) / CALLS


def pores(xyz: str) -> float:
    molecule = pywindow.MolecularSystem.load_file(xyz).system_to_molecule()
    start = time.process_time()
    molecule.calculate_maximum_diameter()
    molecule.calculate_pore_diameter()
    molecule.calculate_pore_diameter_opt()
    molecule.calculate_windows()
    return time.process_time() - start


if __name__ == "__main__":
    json.dump([gradient(sys.argv[1]), [pores(xyz) for xyz in sys.argv[2:]]], sys.stdout)
