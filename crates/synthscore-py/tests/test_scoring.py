"""Scoring: the service's own answers, from whatever holds the inputs."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from pymatgen.core import Composition, Lattice, Structure
from rdkit import Chem

import synthscore

ROOT = Path(__file__).parents[3]
CRYSTALS = ROOT / "tests/cases/crystals"


def outcomes(rows: list[dict[str, Any]], field: str = "formula") -> list[object]:
    return [row["error"]["code"] if "error" in row else row[field] for row in rows]


def by_command(*arguments: str | Path) -> list[dict[str, Any]]:
    binary = os.environ.get("SYNTHSCORE", ROOT / "target/release/synthscore")
    done = subprocess.run([binary, *arguments, "--format", "ndjson"], capture_output=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("what", "inputs", "include"),
    [
        (
            "compositions",
            ["KCl", "Al2(SO4", "La0.7Sr0.3MnO3", "CuSO4·5H2O", 'a"\\\t'],
            ["charge_balance", "ehull", "hosts", "analogues", "embedding", "recipe"],
        ),
        ("smiles", ["NCCN", "NCCN.Cl", "C/C=C\\C"], ["canonical", "explanation"]),
    ],
)
def test_rows_are_those_of_the_command(what: str, inputs: list[str], include: list[str]) -> None:
    rows = getattr(synthscore, f"score_{what}")(inputs, include=include)
    expected = by_command("score", what, *inputs, "--include", ",".join(include))
    for row in expected:
        del row["row"], row["columns"]
    assert json.dumps(rows) == json.dumps(expected)


@pytest.mark.parametrize(
    "hold",
    [list, tuple, iter, np.array, pd.Index, pd.Series, lambda texts: np.array(texts, dtype="S")],
)
def test_any_collection_gives_the_same_rows(hold: Any) -> None:
    formulas = ["KCl", "Al2(SO4", "MgO"]
    assert synthscore.score_compositions(hold(formulas)) == synthscore.score_compositions(formulas)
    assert synthscore.score_compositions(hold([])) == []


def test_one_value_is_one_row() -> None:
    assert outcomes(synthscore.score_compositions("CO")) == ["CO"]
    assert outcomes(synthscore.score_compositions(np.str_("CO"))) == ["CO"]
    assert outcomes(synthscore.score_compositions(Composition("CO"))) == ["CO"]
    assert outcomes(synthscore.score_smiles("NCCN", include="canonical"), "canonical") == ["NCCN"]


def test_a_bad_item_is_an_error_in_its_row() -> None:
    items = ["NaN", float("nan"), None, pd.NA, 7, ["KCl"], object(), "K\ud800", {"id": 1}, "KCl"]
    assert outcomes(synthscore.score_compositions(items)) == [
        "NaN",
        *["empty_input"] * 3,
        *["invalid_row"] * 3,
        "invalid_formula",
        "invalid_row",
        "KCl",
    ]


def test_the_rows_make_a_table_in_the_order_of_a_series() -> None:
    series = pd.Series(["KCl", None, "Li7Cl2"] * 2000, index=range(6000, 0, -1))
    table = pd.DataFrame(synthscore.score_compositions(series))
    assert list(table["input"]) == list(series.fillna(""))
    assert table["synthesizability"].dtype == float
    assert list(table["synthesizable"].iloc[[0, -1]]) == [True, False]


def test_pymatgens_and_rdkits_objects_are_read() -> None:
    species = [{"Fe2+": 0.25, "Mg2+": 0.75}, "O2-"]
    structure = Structure(Lattice.cubic(3), species, [[0, 0, 0], [0.5, 0.5, 0.5]])
    amounts = [
        {"Y": 1, "B": 1, "C": 1, "O": 1},
        {"Zn": 10, "O": 4.5, "H": 2, "Al": 1e-5},
        {"P": 25},
    ]
    rows = synthscore.score_compositions([structure, *map(Composition, amounts)])
    assert outcomes(rows, "composition") == [{"Fe": 0.25, "Mg": 0.75, "O": 1}, *amounts]
    molecules = [Chem.MolFromSmiles("NCCN"), Chem.AddHs(Chem.MolFromSmiles("NCCN")), None]
    assert outcomes(synthscore.score_smiles(molecules), "amines") == [2, 2, "empty_input"]


def test_dicts_keep_their_ids() -> None:
    items = [
        {"name": "aspirin", "id": np.int64(3)},
        {"smiles": Chem.MolFromSmiles("CO"), "id": "a"},
    ]
    rows = synthscore.score_smiles(items)
    assert [(row["id"], row["cas"]) for row in rows] == [(3, "50-78-2"), ("a", "67-56-1")]


def test_a_data_frame_is_read_as_a_table() -> None:
    table = pd.DataFrame(
        {"id": ["a", "b"], "gap": [1.5, None], "formula": [Composition("KCl"), None]}
    )
    rows = synthscore.score_compositions(table)
    assert outcomes(rows) == ["KCl", "empty_input"]
    assert [(row["id"], row["columns"]["gap"]) for row in rows] == [("a", 1.5), ("b", None)]


def test_crystal_files_are_read_and_scored() -> None:
    rows = synthscore.read_crystals(CRYSTALS)
    assert outcomes(rows)[:3] == ["SrTiO3", "Zn0.9Cu1.1", "MgO2"]
    scored = synthscore.score_compositions(sorted(CRYSTALS.glob("*.cif")))
    assert [row["id"] for row in scored] == ["brucite.cif#brucite", "spinel.cif#spinel"]
    assert scored[0]["warnings"][0] == rows[2]["warnings"][0]
    texts = pd.Series([(CRYSTALS / name).read_text() for name in ["spinel.cif", "POSCAR"]])
    assert outcomes(synthscore.score_compositions(texts)) == ["MgAl2O4", "SrTiO3"]
    with pytest.raises(FileNotFoundError):
        synthscore.read_crystals("missing.cif")


def test_a_bad_option_raises_with_its_code() -> None:
    with pytest.raises(synthscore.InputError, match="no field `modle`"):
        synthscore.score_compositions(["KCl"], modle="synthnn")
    with pytest.raises(ValueError) as caught:
        synthscore.score_smiles(["C"], model="none")
    assert pickle.loads(pickle.dumps(caught.value)).code == "unknown_model"


def test_rows_keep_their_attributes_when_pickled() -> None:
    rows = pickle.loads(pickle.dumps(synthscore.score_compositions(["KCl"], model="synthnn")))
    assert (len(rows), rows.model["id"]) == (1, "synthnn")


def test_no_other_package_is_imported() -> None:
    script = (
        "import sys, synthscore; synthscore.score_compositions(iter(['KCl', None]));"
        "assert not {'numpy', 'pandas', 'pymatgen', 'rdkit'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
