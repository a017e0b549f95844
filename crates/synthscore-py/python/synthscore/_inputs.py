"""Turns the objects of numpy, pandas, pymatgen, ASE and RDKit into text, importing none of them."""

import importlib
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

Inputs = list[object] | bytes | tuple[str, ...]


def is_from(value: object, package: str) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(value).__mro__)


def is_missing(value: object) -> bool:
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return True
    return hasattr(value, "is_integer") and value != value


def text(value: Any) -> str | None:
    """The formula or SMILES of a value; empty for a missing one, and None for one with neither."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if is_missing(value):
        return ""
    if hasattr(value, "GetAtoms") and is_from(value, "rdkit"):
        return str(importlib.import_module("rdkit.Chem").MolToSmiles(value))
    if hasattr(value, "get_chemical_formula"):
        return str(value.get_chemical_formula())
    composition = getattr(value, "composition", value)
    if hasattr(composition, "get_el_amt_dict"):
        amounts = composition.get_el_amt_dict().items()
        terms = [f"{symbol}{n:.12f}".rstrip("0").rstrip(".") for symbol, n in amounts]
        # On its own, P25 is the name of a titania.
        return f"({terms[0]})" if len(terms) == 1 else " ".join(terms)
    return None


def required_text(value: object) -> str:
    found = text(value)
    if found is None:
        raise TypeError(f"expected one formula or SMILES, not a {type(value).__name__}")
    return found


def plain(value: Any) -> object:
    """What JSON holds in place of a value that it has no type for."""
    found = text(value)
    if found is not None:
        return found or None
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, Iterable) else str(value)


to_json = json.JSONEncoder(default=plain).encode


def record(fields: Mapping[Any, object]) -> str:
    return to_json({str(key): None if is_missing(cell) else cell for key, cell in fields.items()})


def item(value: object) -> str | bytes:
    """A value as its text, or else as the JSON of a batch's item, which may be refused in its row."""
    try:
        found = text(value)
        if found is not None:
            return found
        return record(value).encode() if isinstance(value, Mapping) else b"null"
    except (ArithmeticError, RuntimeError, TypeError, ValueError):
        return b"null"


def paths(files: Iterable[str | os.PathLike[str]]) -> tuple[str, ...]:
    found = tuple(os.path.expanduser(file) for file in files)
    for path in found:
        os.stat(path)
    return found


def names_a_file(value: object) -> bool:
    """A folder is often named after a formula, so as text it needs a slash."""
    if not isinstance(value, str):
        return isinstance(value, os.PathLike)
    return os.path.isfile(value) or (os.sep in value and os.path.isdir(value))


def inputs(values: Any) -> Inputs:
    """A list of values, a table as the bytes of JSON Lines, or a tuple of paths."""
    if type(values) is not list:
        if names_a_file(values):
            return paths([values])
        if hasattr(values, "columns") and hasattr(values, "to_dict"):
            return "\n".join(map(record, values.to_dict("records"))).encode() or []
        if getattr(values, "ndim", 0) > 1:
            values = values.squeeze(1)
        if hasattr(values, "tolist"):
            values = values.tolist()
        # A string, a composition and a structure can all be iterated, but each is one input.
        is_one = isinstance(values, Mapping) or text(values) is not None
        values = [values] if is_one else list(values)
    if values and all(isinstance(value, os.PathLike) for value in values):
        return paths(values)
    found: list[object] = values
    return found


def listed(values: object) -> object:
    return [values] if isinstance(values, str) else values
