"""Reads SMILES from standard input, one a line, and prints what RDKit finds as JSON lines."""

import json
import sys
from typing import Any

from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator

ALDEHYDE = Chem.MolFromSmarts("[CX3H1](=O)[#6]")
AMINE = Chem.MolFromSmarts("[NX3H2][CX4;!$(C([NH2])[#7,#8,#16])]")
MORGAN = {radius: rdFingerprintGenerator.GetMorganGenerator(radius=radius) for radius in (2, 4)}


def counts(molecule: Chem.Mol, radius: int) -> dict[int, int]:
    return dict(MORGAN[radius].GetSparseCountFingerprint(molecule).GetNonzeroElements())


def canonical(smiles: str) -> str:
    return str(Chem.MolToSmiles(Chem.MolFromSmiles(smiles)))


def describe(smiles: str) -> dict[str, Any]:
    molecule = Chem.MolFromSmiles(smiles)
    with_hydrogens = Chem.AddHs(molecule)
    kekule = Chem.Mol(molecule)
    Chem.Kekulize(kekule, clearAromaticFlags=True)
    identity = Chem.MolToSmiles(molecule)
    spellings = [
        Chem.MolToRandomSmilesVect(molecule, 1, randomSeed=1)[0],
        Chem.MolToRandomSmilesVect(kekule, 1, randomSeed=2, kekuleSmiles=True)[0],
        Chem.MolToRandomSmilesVect(with_hydrogens, 1, randomSeed=3)[0],
    ]
    return {
        "radius_4_with_hydrogens": counts(with_hydrogens, 4),
        "radius_2": counts(molecule, 2),
        "aldehydes": len(molecule.GetSubstructMatches(ALDEHYDE)),
        "amines": len(molecule.GetSubstructMatches(AMINE)),
        # RDKit sometimes writes a ring's double bond the other way round: another isomer.
        "spellings": [text for text in spellings if canonical(text) == identity],
    }


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(describe(line.strip())))
