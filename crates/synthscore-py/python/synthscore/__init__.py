"""Scores whether compositions and molecules can be made, plans recipes, and screens for cages.

Answers have the names and values of the HTTP service's. Whatever has rows is a list of dicts, so
`pandas.DataFrame(result)` is its table. A bad item is an `error` in its row; a bad option, or the
one input of a function that takes one, raises `InputError`.
"""

import importlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from . import _inputs, _native
from ._inputs import listed, required_text, to_json

__all__ = [
    "InputError",
    "Rows",
    "build_cage",
    "explore",
    "pores",
    "read_crystals",
    "recipe",
    "score_compositions",
    "score_smiles",
    "screen",
    "substitute",
    "weigh_out",
]
__version__ = _native.VERSION

_File = str | os.PathLike[str]


class InputError(ValueError):
    """An input or an option was refused. `code` is the service's, such as `invalid_formula`."""

    def __init__(self, detail: str, code: str, position: int | None = None) -> None:
        super().__init__(detail, code, position)
        self.detail, self.code, self.position = detail, code, position

    def __str__(self) -> str:
        return self.detail


class Rows(list[dict[str, Any]]):
    """A list of rows. The rest of the answer, such as its `model` or `summary`, is in attributes."""

    warnings: list[dict[str, str]]

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"these rows have no {name!r}, only: {', '.join(vars(self))}")


def _rows(answer: dict[str, Any]) -> Rows:
    rows = Rows(answer.pop("results"))
    vars(rows).update({"warnings": [], **answer})
    return rows


def _score(are_smiles: bool, values: object, options: dict[str, object]) -> Rows:
    rows, given = Rows(), {name: value for name, value in options.items() if value is not None}
    json = to_json(given) if given else "{}"
    model, warnings = _native.score(rows, are_smiles, _inputs.inputs(values), json)
    vars(rows).update(model=model, warnings=warnings)
    return rows


def score_compositions(
    formulas: Iterable[object] | _File,
    *,
    model: str | None = None,
    threshold: float | None = None,
    include: Iterable[str] | None = None,
    **options: object,
) -> Rows:
    """Scores each composition from 0 to 1; high is likely to be made.

    `formulas` holds text, pymatgen compositions, structures or entries, ASE atoms, or dicts of a
    `formula` and an `id`. It may also be a DataFrame, or the path of a table or of crystal files.
    `include` takes `charge_balance`, `ehull`, `hosts`, `analogues`, `embedding` and `recipe`.
    """
    options.update(model=model, threshold=threshold, include=listed(include))
    return _score(False, formulas, options)


def score_smiles(
    smiles: Iterable[object] | _File,
    *,
    model: str | None = None,
    threshold: float | None = None,
    include: Iterable[str] | None = None,
    **options: object,
) -> Rows:
    """Scores each molecule's difficulty from 0 to 1; high is hard to make.

    `smiles` holds text, RDKit molecules, or dicts of a `smiles`, `name` or `cas` and an `id`. It
    may also be a DataFrame or the path of a table. `include` takes `canonical` and `explanation`.
    """
    options.update(model=model, threshold=threshold, include=listed(include))
    return _score(True, smiles, options)


def read_crystals(files: _File | Iterable[_File], **options: object) -> Rows:
    """Gives a row with the `formula` of each structure in crystal files, folders or zip files."""
    paths = _inputs.paths([files] if isinstance(files, str | os.PathLike) else files)
    items, warnings = _native.read_crystals(paths, to_json(options))
    rows = [
        {name: cell for name, cell in item["columns"].items() if name != "input"}
        | {"formula": item["input"] or None, "warnings": item.get("warnings", [])}
        | ({"error": item["error"]} if "error" in item else {})
        for item in items
    ]
    return _rows({"results": rows, "warnings": warnings})


def recipe(
    formula: object,
    *,
    top_k: int | None = None,
    grams: float | None = None,
    stock: Iterable[object] | None = None,
    exclude: Iterable[object] | None = None,
    **options: object,
) -> dict[str, Any]:
    """Ranks sets of precursors for one target, with the grams to weigh and a firing temperature.

    The answer's `recipes` are a list of rows. For many targets, use `score_compositions` with
    `include=["recipe"]`.
    """
    options.update(top_k=top_k, grams=grams, stock=listed(stock), exclude=listed(exclude))
    return _native.recipe(to_json({"formula": required_text(formula), **options}))


def explore(elements: Iterable[object], *, limit: int | None = None, **options: object) -> Rows:
    """Ranks the compounds of a chemical system, given as `["Li", "Fe", "O"]` or `"Li-Fe-O"`."""
    symbols = elements.replace("-", " ").split() if isinstance(elements, str) else elements
    options.update(elements=list(map(str, symbols)), include=listed(options.get("include")))
    return _rows(_native.explore(to_json({"limit": limit, **options})))


def substitute(
    formula: object,
    replace: Mapping[str, Iterable[str]] | None = None,
    *,
    step: float | None = None,
    **options: object,
) -> Rows:
    """Ranks substitutions in a compound. The rows also have its `parent` and their `series`."""
    if replace is not None:
        options["replace"] = {element: listed(by) for element, by in replace.items()}
    options.update(formula=required_text(formula), include=listed(options.get("include")))
    return _rows(_native.substitute(to_json({"step": step, **options})))


def screen(
    precursors: Iterable[object] | _File,
    *,
    top_k: int | None = None,
    top_percent: float | None = None,
    max_difficulty: float | None = None,
    goal: Mapping[str, float] | None = None,
    cages: bool | Mapping[str, object] = False,
    **options: object,
) -> Rows:
    """Ranks the pairs of amines and aldehydes that could form a cage, the easiest first.

    `precursors` is as for `score_smiles`. `goal`, such as `{"count": 10, "min_cavity": 6}`, builds
    likely cages until it is met; `cages=True` builds every pair. Other options are those of a
    screening job. The rows also have a `summary`, the `precursors`, and what to `order`.
    """
    select = {"top_k": top_k, "top_percent": top_percent, "max_difficulty": max_difficulty}
    if any(value is not None for value in select.values()):
        options["select"] = select
    options.update(goal=goal, cages={} if cages is True else None if cages is False else cages)
    options.update({name: listed(options.get(name)) for name in ("compare", "in_stock")})
    given = _inputs.paths([precursors]) if isinstance(precursors, str) else None
    return _rows(_native.screen(given or _inputs.inputs(precursors), to_json(options)))


def weigh_out(screened: Rows, millimoles: float = 0.1) -> Rows:
    """For each pair of a screening, the amount of each precursor that makes so much cage."""
    topology = to_json(screened.summary.get("topology"))
    portions = (_native.weigh_out(to_json(row), topology, millimoles) for row in screened)
    return _rows({"results": [row for row in portions if row is not None]})


def build_cage(
    aldehyde: object,
    amine: object,
    *,
    topology: str | None = None,
    effort: str | None = None,
    seed: int | None = None,
) -> dict[str, Any]:
    """Builds and measures the imine cage of a pair. Its `structure` is the text of a molfile."""
    options = {"topology": topology, "effort": effort, "seed": seed}
    return _native.build_cage(required_text(aldehyde), required_text(amine), to_json(options))


def pores(structure: object) -> dict[str, Any]:
    """Measures the cavity and the windows of a molecule, in ångströms.

    `structure` is the path, text or bytes of an XYZ, MOL, MOL2 or PDB file, an answer of
    `build_cage`, or an RDKit molecule with a conformer.
    """
    if isinstance(structure, Mapping):
        structure = structure["structure"]
    elif _inputs.is_from(structure, "rdkit"):
        structure = importlib.import_module("rdkit.Chem").MolToXYZBlock(structure)
    if isinstance(structure, str) and "\n" in structure:
        structure = structure.encode()
    elif isinstance(structure, str | os.PathLike):
        structure = Path(structure).expanduser().read_bytes()
    if not isinstance(structure, bytes):
        raise TypeError(f"expected a structure or its path, not a {type(structure).__name__}")
    return _native.pores(structure)
