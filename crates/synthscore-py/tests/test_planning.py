"""Recipes, searches, screenings and cages."""

from pathlib import Path

import pandas as pd
import pytest
from pymatgen.core import Composition
from rdkit import Chem

import synthscore

PRECURSORS = Path(__file__).parents[3] / "examples/precursors.csv"
TRIALDEHYDE = "O=Cc1cc(C=O)cc(C=O)c1"


def test_a_recipe_weighs_out_the_labs_bottles() -> None:
    plan = synthscore.recipe(Composition("BaTiO3"), grams=5, stock={"BaCO3", "TiO2"})
    weights = pd.DataFrame(plan["recipes"][0]["precursors"]).set_index("formula")["grams"]
    assert dict(weights) == pytest.approx({"BaCO3": 4.231, "TiO2": 1.712}, abs=1e-3)
    with pytest.raises(synthscore.InputError) as caught:
        synthscore.recipe("Al2(SO4")
    assert (caught.value.code, caught.value.position) == ("invalid_formula", 3)


def test_a_system_and_a_compound_are_searched() -> None:
    assert "LiCoO2" in list(pd.DataFrame(synthscore.explore("Li-Co-O", limit=30))["formula"])
    rows = synthscore.substitute("LiFePO4", {"Fe": "Mn"}, step=0.5)
    assert (len(rows), rows.parent["formula"], rows.series[0]["by"]) == (2, "LiFePO4", "Mn")


def test_a_screening_reads_lists_files_and_data_frames() -> None:
    rows = synthscore.screen([Chem.MolFromSmiles(TRIALDEHYDE), "NCCN", None, "NCCCN"], top_k=1)
    assert len(rows) == 1 and 0 <= rows[0]["predicted"]["persistence"] <= 1
    assert ["error" in row for row in rows.precursors] == [False, False, True, False]
    of_file = pd.DataFrame(synthscore.screen(str(PRECURSORS)))
    of_frame = pd.DataFrame(synthscore.screen(pd.read_csv(PRECURSORS)))
    assert (
        list(of_file["difficulty"]) == list(of_frame["difficulty"]) == sorted(of_file["difficulty"])
    )


def test_a_goal_gives_built_cages() -> None:
    goal = {"count": 1, "max_builds": 1}
    rows = synthscore.screen([TRIALDEHYDE, "NCCN"], goal=goal, cages={"effort": "fast"})
    assert (rows.summary["built"], rows.summary["met"]) == (1, 1)
    assert synthscore.weigh_out(rows, millimoles=0.1)[0]["amine"]["mmol"] == pytest.approx(0.6)
    assert "M  END" in rows[0]["cage"]["structure"]


def test_a_built_cage_can_be_measured_again(tmp_path: Path) -> None:
    cage = synthscore.build_cage(TRIALDEHYDE, "NCCN", effort="fast")
    assert cage["formula"] == "C48H48N12"
    (path := tmp_path / "cage.mol").write_text(cage["structure"])
    molecule = Chem.MolFromMolBlock(cage["structure"], removeHs=False)
    for structure in [cage, path, str(path), molecule]:
        assert synthscore.pores(structure)["max_diameter"] == pytest.approx(
            cage["max_diameter"], abs=0.01
        )
    with pytest.raises(synthscore.InputError) as caught:
        synthscore.build_cage("CCO", "NCCN")
    assert caught.value.code == "wrong_role"
