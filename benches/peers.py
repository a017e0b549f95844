"""What labs run today: RDKit with scikit-learn, pymatgen with numpy, and the first behind FastAPI."""

import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import uvicorn
from fastapi import FastAPI
from numpy.typing import NDArray
from pydantic import BaseModel
from pymatgen.core import Composition
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import train_test_split

Array = NDArray[Any]
MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=4, fpSize=1024)


def fingerprints(smiles: list[str]) -> Array:
    molecules = (Chem.AddHs(Chem.MolFromSmiles(text)) for text in smiles)
    return np.array([MORGAN.GetCountFingerprintAsNumPy(molecule) for molecule in molecules])


def fit_mpscore(data: Path) -> Any:
    """The paper's forest, with its Platt scaling."""
    labels = pd.read_csv(data / "molecules/labels.csv")
    features, hard = fingerprints(list(labels.smiles)), 1 - labels.easy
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
