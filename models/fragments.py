"""Writes fragments.bin: how common each Morgan fragment is, by two published tables.

    pip install rdkit && pip install --no-deps BRSAScore==0.1.1 && python models/fragments.py

A record is a fragment's id (u32, little-endian), then its level in SAScore's table of PubChem and
its level in BR-SAScore's table of reactions and building blocks (a byte each). Records are in order
of id. Labs' model files depend on these levels, so the file must never change.

SAScore: Ertl and Schuffenhauer, J. Cheminform. 2009; the table is from RDKit's Contrib (Novartis
Institutes for BioMedical Research, BSD 3-Clause). BR-SAScore: Chen and Jung, J. Cheminform. 2024
(copyright 2024 Yousung Jung's Group, MIT).
"""

import gzip
import pickle
import struct
from importlib.metadata import distribution
from pathlib import Path

from rdkit.Contrib.SA_Score import sascorer

# Three quarters of PubChem's table is rarer than this, and adds nothing that can be measured.
RAREST = -2.5


def level(score: float | None) -> int:
    """30 levels a tenfold step in frequency, and 0 for a fragment that a table lacks."""
    return 0 if score is None else round((score + 5) * 30)


def main() -> None:
    sascorer.readFragmentScores()
    pubchem = sascorer._fscores
    table = "BRSAScore/pickle/BRScores_uspto_emolecules.pkl.gz"
    with gzip.open(str(distribution("BRSAScore").locate_file(table))) as file:
        made = pickle.load(file)
    ids = set(made) | {fragment for fragment, score in pubchem.items() if score > RAREST}
    records = (
        struct.pack("<IBB", fragment, level(pubchem.get(fragment)), level(made.get(fragment)))
        for fragment in sorted(ids)
    )
    Path(__file__).with_suffix(".bin").write_bytes(b"".join(records))


if __name__ == "__main__":
    main()
