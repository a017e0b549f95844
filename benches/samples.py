"""Inputs of any size, made from the reference data."""

import itertools
import os
import re
import tempfile
from pathlib import Path

import pandas as pd
from measure import ROOT

DATA = Path(os.environ.get("REFERENCE_DATA", ROOT.parent / "shared/data"))
SCRATCH = tempfile.TemporaryDirectory()
PRECURSORS = pd.read_csv(DATA / "molecules/precursors.csv")
AMINE = "primary amine"
SMILES: list[str] = list(PRECURSORS.smiles)
FORMULAS: list[str] = list(
    pd.read_csv(DATA / "compositions/theoretical.csv", keep_default_na=False).formula.sample(
        frac=1, random_state=0
    )
)
MEASURED: list[str] = [
    formula
    for formula in pd.read_csv(
        DATA / "compositions/measured.csv", keep_default_na=False
    ).formula.sample(frac=1, random_state=0)
    # The peer has no weights past plutonium, and reads no other notation.
    if "." in formula
    and re.fullmatch(r"[\w.]+", formula)
    and not re.search("Am|Cm|Bk|Cf|D(?!y)|T(?![a-z])", formula)
]


def scratch(name: str) -> Path:
    return Path(SCRATCH.name) / name


def variants(role: str, count: int) -> list[str]:
    """Distinct precursors: the paper's, with a short chain put before one reactive group."""
    group = "N" if role == AMINE else "O=C"
    stems = [
        text.removeprefix(group)
        for text in PRECURSORS.smiles[PRECURSORS.role == role]
        if re.match(f"{group}[Cc]", text)
    ]
    chains = (
        "".join(links)
        for length in itertools.count()
        for links in itertools.product(["C", "OC", "SC", "C(C)", "C(F)"], repeat=length)
    )
    return list(
        itertools.islice((f"{group}C{chain}{stem}" for chain in chains for stem in stems), count)
    )


def inputs(kind: str, count: int) -> list[str]:
    if kind == "smiles":
        return SMILES[:count] if count <= len(SMILES) else variants(AMINE, count)
    return list(
        itertools.islice(
            (
                f"{formula}H{more}" if more else formula
                for more in itertools.count()
                for formula in FORMULAS
            ),
            count,
        )
    )


def table(name: str, column: str, cells: list[str]) -> Path:
    scratch(name).write_text(
        f"id,{column}\n" + "".join(f"R{row},{cell}\n" for row, cell in enumerate(cells))
    )
    return scratch(name)
