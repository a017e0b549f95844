"""What labs run today: RDKit with scikit-learn, pymatgen with numpy, and the first behind FastAPI."""

import pickle
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet
import uvicorn
from fastapi import FastAPI
from numpy.typing import NDArray
from pydantic import BaseModel
from pymatgen.core import Composition
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from rdkit.Contrib.SA_Score import sascorer
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import train_test_split

Array = NDArray[Any]
MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=4, fpSize=1024)


def counts(molecules: Iterable[Any]) -> Array:
    return np.array([MORGAN.GetCountFingerprintAsNumPy(Chem.AddHs(one)) for one in molecules])


def fingerprints(smiles: list[str]) -> Array:
    return counts(map(Chem.MolFromSmiles, smiles))


def train_mpscore(data: Path, folds: int = 0) -> Any:
    """The forest of all the labels, after scoring each of `folds` with a forest of the others."""
    labels = pd.read_csv(data / "molecules/labels.csv")
    features, hard = fingerprints(list(labels.smiles)), 1 - labels.easy
    for held in (labels.fold == fold for fold in range(folds)):
        fit_forest(features[~held], hard[~held]).predict_proba(features[held])
    return fit_forest(features, hard)


def fit_forest(features: Array, hard: Any) -> Any:
    """The paper's forest, with its Platt scaling."""
    fit, calibrate, fit_hard, calibrate_hard = train_test_split(features, hard, random_state=0)
    forest = RandomForestClassifier(
        80,
        max_depth=80,
        max_features="log2",
        max_samples=0.1,
        class_weight="balanced",
        random_state=0,
    )
    return CalibratedClassifierCV(FrozenEstimator(forest.fit(fit, fit_hard))).fit(
        calibrate, calibrate_hard
    )


def difficulties(model: Any, smiles: list[str]) -> Array:
    return np.asarray(model.predict_proba(fingerprints(smiles))[:, 1])


def sascores(smiles: list[str]) -> list[float]:
    return [sascorer.calculateScore(Chem.MolFromSmiles(text)) for text in smiles]


def canonical(model: Any, smiles: list[str]) -> tuple[Array, list[str]]:
    molecules = [Chem.MolFromSmiles(text) for text in smiles]
    return model.predict_proba(counts(molecules)), list(map(Chem.MolToSmiles, molecules))


def sdf_difficulties(model: Any, file: Path) -> Array:
    return np.asarray(model.predict_proba(counts(Chem.SDMolSupplier(str(file)))))


def screen(model: Any, amines: list[str], aldehydes: list[str]) -> Array:
    """The easiest 1% of the pairs. It is given the roles and merges nothing, which favours it."""
    pairs = np.add.outer(difficulties(model, amines), difficulties(model, aldehydes)).ravel() / 2
    easiest = np.argpartition(pairs, len(pairs) // 100)[: len(pairs) // 100]
    return easiest[np.argsort(pairs[easiest])]


def load_synthnn(data: Path) -> dict[str, Array]:
    return {
        path.name[:2]: np.loadtxt(path, dtype=np.float32)
        for path in (data / "published/synthnn").glob("*.txt")
    }


def synthesizabilities(weights: dict[str, Array], formulas: list[str]) -> Array:
    fractions = np.zeros((len(formulas), len(weights["W1"])), dtype=np.float32)
    for row, formula in enumerate(formulas):
        for element, amount in Composition(formula).items():
            fractions[row, element.Z - 1] = amount
    hidden = (fractions / fractions.sum(axis=1, keepdims=True)) @ weights["W1"]
    for layer in "12":
        hidden = np.tanh(hidden @ weights[f"F{layer}"] + weights[f"b{layer}"])
    logits = hidden @ weights["F3"] + weights["b3"]
    return np.asarray(1 / (1 + np.exp(logits[:, 1] - logits[:, 0])))


def oxidation_states(formulas: list[str]) -> list[Any]:
    return [Composition(formula).oxi_state_guesses(max_sites=-1) for formula in formulas]


def score_table(weights: dict[str, Array], file: Path, out: Path) -> None:
    if file.suffix == ".jsonl":
        rows = pd.read_json(file, lines=True, dtype=False)
    else:
        read: Any = pd.read_excel if file.suffix == ".xlsx" else pd.read_csv
        rows = read(file, keep_default_na=False)
    rows.assign(score=synthesizabilities(weights, list(rows.formula))).to_csv(out, index=False)


def export(ndjson: Path, out: Path) -> None:
    """Stored rows as a table. It leaves out the nested fields, which favours it."""
    text, flag = pyarrow.string(), pyarrow.bool_()
    fields = {"id": text, "input": text, "formula": text, "synthesizability": pyarrow.float64()}
    schema = pyarrow.schema(fields | {"synthesizable": flag, "known": flag})
    rows = pyarrow.json.read_json(
        ndjson,
        pyarrow.json.ReadOptions(use_threads=False),
        pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
    )
    if out.suffix == ".xlsx":
        rows.to_pandas().to_excel(out, index=False)
    else:
        (pyarrow.csv.write_csv if out.suffix == ".csv" else pyarrow.parquet.write_table)(rows, out)


class Request(BaseModel):
    smiles: str


def serve(model_file: Path, address: str) -> None:
    app, model = FastAPI(), pickle.loads(model_file.read_bytes())

    @app.get("/healthz")
    def health() -> None:
        return None

    @app.post("/v1/score/smiles")
    def score(request: Request) -> dict[str, float]:
        return {"difficulty": float(difficulties(model, [request.smiles])[0])}

    host, port = address.split(":")
    uvicorn.run(app, host=host, port=int(port), log_level="warning")


if __name__ == "__main__":
    serve(Path(sys.argv[1]), sys.argv[2])
