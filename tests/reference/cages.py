"""RDKit's view of built cages, for cages.rs. A command reads JSON and writes JSON."""

import csv
import json
import random
import sys
from typing import Any

from rdkit import Chem
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers, rdMolTransforms

MOLECULES = 100
IMINE = Chem.MolFromSmarts("[#6][CH1;R]=[NX2;R][#6]")


def read(molfile: str) -> Chem.Mol:
    return Chem.MolFromMolBlock(molfile, removeHs=False)


def varied(precursors: str) -> list[str]:
    """Molfiles of a sample of precursors, with some of each rarer element."""
    with open(precursors, encoding="utf-8") as file:
        smiles = [row["smiles"] for row in csv.DictReader(file)]
    random.Random(0).shuffle(smiles)
    marks = ("B(", "Si", "P", "S", "s", "F", "Br", "I", "#", "+")
    rare = [text for mark in marks for text in [s for s in smiles if mark in s][:3]]
    molecules = [Chem.AddHs(Chem.MolFromSmiles(text)) for text in rare + smiles[:MOLECULES]]
    embedded = [m for m in molecules if rdDistGeom.EmbedMolecule(m, randomSeed=1) == 0]
    return [Chem.MolToMolBlock(molecule) for molecule in embedded]


def shaken(molfile: str) -> str:
    """Off any minimum, and off the straight angles where a bend has no gradient."""
    molecule, noise = read(molfile), random.Random(0)
    conformer = molecule.GetConformer()
    for atom, position in enumerate(conformer.GetPositions()):
        conformer.SetAtomPosition(atom, [x + noise.uniform(-0.05, 0.05) for x in position])
    return str(Chem.MolToMolBlock(molecule))


def energy(molfile: str) -> dict[str, Any]:
    molecule = read(molfile)
    if rdForceFieldHelpers.MMFFHasAllMoleculeParams(read(molfile)):
        properties = rdForceFieldHelpers.MMFFGetMoleculeProperties(molecule)
        kind = "MMFF94"
        field = rdForceFieldHelpers.MMFFGetMoleculeForceField(molecule, properties)
    else:
        kind = "UFF"
        field = rdForceFieldHelpers.UFFGetMoleculeForceField(molecule, vdwThresh=1e9)
    return {"molfile": molfile, "kind": kind, "energy": field.CalcEnergy()}


def energies(request: dict[str, Any]) -> list[dict[str, Any]]:
    cages = request["cages"]
    molfiles = cages + [shaken(molfile) for molfile in cages + varied(request["precursors"])]
    return [energy(molfile) for molfile in molfiles]


def hydrolysed(cage: Chem.Mol, imines: list[tuple[int, ...]]) -> set[str]:
    """The precursors, with the stereochemistry that their atoms have in the cage."""
    opened = Chem.RWMol(cage)
    Chem.RemoveStereochemistry(opened)
    for _, carbon, nitrogen, _ in imines:
        opened.RemoveBond(carbon, nitrogen)
        opened.GetAtomWithIdx(nitrogen).SetNumExplicitHs(2)
        oxygen = opened.AddAtom(Chem.Atom("O"))
        opened.AddBond(carbon, oxygen, Chem.BondType.DOUBLE)
        conformer = opened.GetConformer()
        conformer.SetAtomPosition(oxygen, conformer.GetAtomPosition(nitrogen))
    precursors = set()
    for fragment in Chem.GetMolFrags(opened, asMols=True):
        Chem.AssignStereochemistryFrom3D(fragment)
        precursors.add(Chem.CanonSmiles(Chem.MolToSmiles(fragment)))
    return precursors


def stereo_faults(built: dict[str, Any]) -> list[str]:
    cage = read(built["molfile"])
    imines = cage.GetSubstructMatches(IMINE)
    faults = []
    if len(imines) != built["imines"]:
        faults.append(f"{len(imines)} imines")
    for imine in imines:
        if abs(rdMolTransforms.GetDihedralDeg(cage.GetConformer(), *imine)) < 120:
            faults.append(f"the imine {imine} is not E")
    found = hydrolysed(cage, imines)
    if found != {Chem.CanonSmiles(smiles) for smiles in built["reported"]}:
        faults.append(f"it is made of {found}")
    for asked, reported in zip(built["asked"], built["reported"], strict=True):
        isomer = Chem.MolFromSmiles(reported)
        if not isomer.HasSubstructMatch(Chem.MolFromSmiles(asked), useChirality=True):
            faults.append(f"{reported} is no isomer of {asked}")
    return [f"{built['name']}: {fault}" for fault in faults]


def stereo(request: list[dict[str, Any]]) -> list[str]:
    return [fault for built in request for fault in stereo_faults(built)]


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    json.dump(energies(asked) if sys.argv[1] == "energies" else stereo(asked), sys.stdout)
