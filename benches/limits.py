"""Tries each stated limit from both sides, and small inputs that explode, under caps on time and memory.

Usage: python benches/limits.py [SECTION...]. It prints a Markdown table, and fails at a wrong answer.
"""

import gzip
import io
import itertools
import json
import math
import resource
import sys
import zipfile
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

import openpyxl
import requests
from measure import Server, duration, serving
from rdkit import Chem
from samples import AMINE, DATA, variants

# A service that asks for more is refused it by the kernel, and dies.
MEMORY_CAP = 3 << 30
SINGLE_SECONDS, JOB_SECONDS = 1, 600
MIB, GIB = 1 << 20, 1 << 30
ELEMENTS = [Chem.GetPeriodicTable().GetElementSymbol(number) for number in range(1, 95)]
SHARED_STRINGS = "xl/sharedStrings.xml"
FAULTS: list[str] = []
TRIALDEHYDE = "O=Cc1cc(C=O)cc(C=O)c1"


def outcome(answer: requests.Response) -> str:
    return "accepted" if answer.ok else str(answer.json()["code"])


def attempt(name: str, expected: str, seconds: float, *calls: Callable[[Server], str]) -> None:
    """Reports the slowest of `calls`, which share a fresh service."""
    found: set[str] = set()
    with serving(models={"scscore": DATA / "published/scscore"}) as service:
        resource.prlimit(service.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        costs = [service.cost(lambda call=call: found.add(call(service))) for call in calls]  # type: ignore[misc]
    wall = max(cost.wall for cost in costs)
    shown = ", ".join(sorted(found))
    print(f"| {name} | {shown} | {duration(wall)} | {costs[-1].peak_mb:.0f} MB |", flush=True)
    if found != {expected} or wall > seconds:
        FAULTS.append(name)


def post(path: str, body: Any) -> Callable[[Server], str]:
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return lambda service: outcome(requests.post(f"http://{service.address}{path}", data=data))


def padded(body: Any, size: int) -> bytes:
    return json.dumps(body).encode().ljust(size)


def graph(bonds: list[tuple[int, int]], element: str = "C") -> str:
    molecule = Chem.RWMol()
    for _ in range(max(map(max, bonds)) + 1):
        molecule.AddAtom(Chem.Atom(element))
    for bond in bonds:
        molecule.AddBond(*bond, Chem.BondType.SINGLE)
    molecule.UpdatePropertyCache(strict=False)
    return str(Chem.MolToSmiles(molecule, canonical=False))


def honeycomb(rows: int, columns: int, closed: bool = False) -> list[tuple[int, int]]:
    """A sheet of six-membered rings or, closed, a tube."""
    cells = list(itertools.product(range(rows), range(columns)))
    along = [(r, c, r, (c + 1) % columns) for r, c in cells if closed or c + 1 < columns]
    across = [(r, c, r + 1, c) for r, c in cells if (r + c) % 2 == 0 and r + 1 < rows]
    return [(a * columns + b, c * columns + d) for a, b, c, d in along + across]


def cycloparaphenylene(rings: int) -> str:
    return "c1cc2ccc1" + "-c1ccc(cc1)" * (rings - 2) + "-c1ccc2cc1"


def dendrimer(depth: int) -> str:
    return "C" + (f"({dendrimer(depth - 1)})" * 3 if depth else "")


def formulas() -> None:
    include = ["charge_balance", "ehull", "hosts", "analogues", "embedding"]
    varied = ["Os", "Ru", "Re", "Mn", "Np", "U", "Cr", "Mo", "Sb", "As", "N", "C"]
    for name, expected, formula in [
        ("1,024 characters", "accepted", "NaCl" * 256),
        ("1,025 characters", "limit_exceeded", "NaCl" * 256 + "O"),
        ("1,024 characters in lower case", "ambiguous_formula", "co2" * 341),
        ("32 levels of brackets", "accepted", "(" * 32 + "NaCl" + ")2" * 32),
        ("33 levels", "limit_exceeded", "(" * 33 + "NaCl" + ")" * 33),
        ("94 elements", "accepted", "".join(f"{e}{n + 2}" for n, e in enumerate(ELEMENTS))),
        ("8 elements of many states", "accepted", "0.01".join(varied[:7]) + "2O5"),
        ("13 elements of many states", "accepted", "0.07".join(varied) + "0.23O2"),
    ]:
        bodies = (
            {"formula": formula, "model": model, "include": include}
            for model in ["synthnn-plus", "synthnn"]
        )
        calls = (post("/v1/score/composition", body) for body in bodies)
        attempt(f"Formula, {name}", expected, SINGLE_SECONDS, *calls)
    for name, expected, elements, largest in [
        ("the most ratios", "accepted", varied[:6], 5),
        ("more", "limit_exceeded", varied[:6], 6),
        ("the largest coefficients", "accepted", ["Fe", "O"], 144),
    ]:
        body = {"elements": elements, "max_coefficient": largest, "limit": 100_000}
        attempt(f"Explore, {name}", expected, SINGLE_SECONDS, post("/v1/explore", body))


def molecules() -> None:
    complete = [(a, b) for a in range(20) for b in range(a)]
    for name, expected, smiles in [
        ("a chain of 1,000", "accepted", "C" * 1000),
        ("a chain of 1,001", "limit_exceeded", "C" * 1001),
        ("10,000 characters", "accepted", "C([2H])([H])" * 833 + "CCCC"),
        ("10,001 characters", "limit_exceeded", "C([2H])([H])" * 833 + "CCCCC"),
        ("500 levels of branches", "accepted", "C(" * 500 + "C" + ")O" * 499 + ")"),
        ("501 levels", "limit_exceeded", "C(" * 501 + "C" + ")" * 501),
        ("a dendrimer", "accepted", "C" + f"({dendrimer(4)})" * 4),
        ("499 stereocentres", "accepted", "N" + "[C@H](F)[C@@H](O)" * 249 + "[C@H](F)O"),
        ("499 trans bonds", "accepted", "C" + "/C=C" * 499 + "/C"),
        ("333 charges", "accepted", "C([NH3+])C" * 333),
        ("996 waters", "accepted", "NCCN" + ".O" * 996),
        ("a ring of 1,000", "accepted", "C1" + "C" * 998 + "C1"),
        ("a ring of 998 aromatic atoms", "accepted", "c1" + "c" * 996 + "c1"),
        ("a ring of 500 stereocentres", "accepted", "C1" + "[C@H](F)" * 499 + "C1"),
        ("166 benzene rings in a row", "accepted", "c1ccc(cc1)" * 166),
        ("200 spiro rings", "accepted", "C" + "C1(CC1)" * 200),
        ("201 spiro rings", "limit_exceeded", "C" + "C1(CC1)" * 201),
        ("[10]cycloparaphenylene", "accepted", cycloparaphenylene(10)),
        ("[11]cycloparaphenylene", "limit_exceeded", cycloparaphenylene(11)),
        ("[100]cycloparaphenylene", "limit_exceeded", cycloparaphenylene(100)),
        ("the same, saturated, of 10", "accepted", cycloparaphenylene(10).upper()),
        ("200 saturated rings in a ladder", "accepted", graph(honeycomb(2, 401))),
        ("a saturated sheet", "accepted", graph(honeycomb(15, 29))),
        ("a saturated tube", "accepted", graph(honeycomb(20, 16, closed=True))),
        ("an aromatic ladder", "accepted", graph(honeycomb(2, 301)).replace("C", "c")),
        ("an aromatic tube", "accepted", graph(honeycomb(20, 16, True)).replace("C", "c")),
        ("20 metal atoms, all bonded", "invalid_smiles", graph(complete, "Fe")),
        ("a metal with 999 ligands", "accepted", "[U]" + "(F)" * 999),
    ]:
        bodies = (
            {"smiles": smiles, "model": model, "include": ["canonical", "explanation"]}
            for model in ["mpscore-general", "mpscore-plus", "mpscore", "sascore", "scscore"]
        )
        calls = (post("/v1/score/smiles", body) for body in bodies)
        attempt(f"SMILES, {name}", expected, SINGLE_SECONDS, *calls)
    for name, expected, smiles in [
        ("250 atoms", "accepted", "C(C(C)(C)C)" * 50),
        ("251 atoms", "limit_exceeded", "C" * 251),
        ("a tube", "accepted", graph(honeycomb(14, 12, closed=True))),
        ("a dendrimer", "accepted", dendrimer(4)),
    ]:
        path = "/v1/drawing?" + urlencode({"smiles": smiles, "explain": "mpscore-general"})

        def draw(service: Server, path: str = path) -> str:
            return outcome(requests.get(f"http://{service.address}{path}"))

        attempt(f"Drawing, {name}", expected, SINGLE_SECONDS, draw)


def shell(atoms: int, radius: float) -> bytes:
    heights = ((at, 1 - (2 * at + 1) / atoms) for at in range(atoms))
    rings = ((2.4 * at, radius * math.sqrt(1 - z * z), radius * z) for at, z in heights)
    lines = (
        f"C {r * math.cos(turn):.4f} {r * math.sin(turn):.4f} {z:.4f}\n" for turn, r, z in rings
    )
    return f"{atoms}\n\n{''.join(lines)}".encode()


def bodies() -> None:
    single, batch = "/v1/score/composition", "/v1/score/composition/batch"
    one = {"formula": "KCl"}
    for name, expected, seconds, path, body in [
        ("Pores, a tight shell of 5,000", "accepted", 1, "/v1/pores", shell(5000, 15)),
        ("Pores, a sieve of 5,000", "accepted", 1, "/v1/pores", shell(5000, 110)),
        ("Pores, a cloud of 5,000", "accepted", 1, "/v1/pores", shell(5000, 990)),
        ("Pores, 5,001 atoms", "limit_exceeded", 1, "/v1/pores", shell(5001, 30)),
        (
            "Pores, 32 MiB of blank lines",
            "invalid_structure",
            1,
            "/v1/pores",
            b"5".ljust(32 * MIB, b"\n"),
        ),
        ("One formula in 32 MiB", "accepted", 1, single, one | {"id": "x" * (32 * MIB - 30)}),
        (
            "One formula, 3 million `include`",
            "accepted",
            1,
            single,
            one | {"include": ["ehull"] * 3_000_000},
        ),
        ("Batch of 100,000", "accepted", 10, batch, {"formulas": ["KCl"] * 100_000}),
        ("Batch of 100,001", "too_many_rows", 1, batch, {"formulas": ["KCl"] * 100_001}),
        (
            "Batch of 32 MiB",
            "accepted",
            10,
            batch,
            padded({"formulas": ["NaCl" * 80] * 100_000}, 32 * MIB),
        ),
        (
            "Batch of a byte more",
            "body_too_large",
            1,
            batch,
            padded({"formulas": []}, 32 * MIB + 1),
        ),
    ]:
        attempt(name, expected, seconds, post(path, body))


def job(kind: str, content: bytes, wait: bool = True, **options: Any) -> Callable[[Server], str]:
    def call(service: Server) -> str:
        url = f"http://{service.address}/v1/jobs/{kind}"
        answer = requests.post(url, files={"file": content}, data={"options": json.dumps(options)})
        if not answer.ok or not wait:
            return outcome(answer)
        location = answer.headers["Location"]
        service.call(f"{location}/events")
        error = json.loads(service.call(location))["error"]
        if error is None and kind == "cages":
            error = json.loads(service.call(f"{location}/results"))["results"][0].get("error")
        return "accepted" if error is None else str(error["code"])

    return call


def streamed(service: Server) -> str:
    pieces = (b" " * MIB for _ in range(1025))
    return outcome(requests.post(f"http://{service.address}/v1/jobs/smiles", data=pieces))


def jobs() -> None:
    def rows(count: int) -> bytes:
        return b"formula\n" + b"KCl\n" * count

    def wide(size: int) -> bytes:
        row = b"KCl," + b"x" * 1019 + b"\n"
        return gzip.compress((b"formula,note\n" + row * (GIB // 1024))[:size], 1)

    def pairs(count: int, amine: str = "NCCN") -> bytes:
        return ("aldehyde,amine\n" + f"{TRIALDEHYDE},{amine}\n" * count).encode()

    def precursors(count: int) -> bytes:
        return "\n".join(variants(AMINE, count - 3000) + variants("aldehyde", 3000)).encode()

    for name, expected, call in [
        ("Job of 10 million rows", "accepted", job("compositions", rows(10**7))),
        ("Job of a row more", "too_many_rows", job("compositions", rows(10**7 + 1))),
        ("Job that expands to 1 GiB", "accepted", job("compositions", wide(GIB))),
        ("Job of a byte more", "file_too_large", job("compositions", wide(GIB + 1))),
        ("Job streamed past 1 GiB", "body_too_large", streamed),
        ("3 million precursors", "accepted", job("screening", precursors(3 * 10**6))),
        ("One more", "too_many_rows", job("screening", precursors(3 * 10**6 + 1))),
        (
            "10 million pairs selected",
            "accepted",
            job("screening", precursors(13_000), select={"top_k": 10**7}),
        ),
        (
            "More selected",
            "limit_exceeded",
            job("screening", precursors(13_000), select={"top_percent": 100}),
        ),
        ("100,000 cages submitted", "accepted", job("cages", pairs(100_000), wait=False)),
        ("100,001 cages", "too_many_rows", job("cages", pairs(100_001))),
        (
            "A cage of 1,998 atoms",
            "accepted",
            job("cages", pairs(1, f"N{'C' * 107}N"), effort="fast"),
        ),
        ("A cage of 2,016 atoms", "limit_exceeded", job("cages", pairs(1, f"N{'C' * 108}N"))),
    ]:
        attempt(name, expected, JOB_SECONDS, call)


def workbook(strings: int) -> bytes:
    """One formula, among shared strings of about this many bytes."""
    book = openpyxl.Workbook()
    book.worksheets[0].append(["KCl"])
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as small, zipfile.ZipFile(out := io.BytesIO(), "w", 8) as large:
        for name in set(small.namelist()) - {SHARED_STRINGS}:
            large.writestr(name, small.read(name))
        one = "<si><t>KCl</t></si>"
        large.writestr(SHARED_STRINGS, f"<sst>{one * (strings // len(one) - 1)}</sst>")
    return out.getvalue()


def tables() -> None:
    def grid(columns: int, cell: str, rows: int = 100) -> bytes:
        header = "formula" + "".join(f",c{at}" for at in range(columns - 1))
        return "\n".join([header] + ["KCl" + f",{cell}" * (columns - 1)] * rows).encode()

    sparse = "".join(f'{{"formula": "KCl", "c{at}": 1}}\n' for at in range(16_000)).encode()
    for name, expected, content in [
        ("16,384 columns", "accepted", grid(16_384, "x")),
        ("16,385 columns", "file_too_large", grid(16_385, "x")),
        ("16,384 columns of formulas", "accepted", grid(16_384, "NaCl")),
        ("the same with no header", "ambiguous_table", grid(16_384, "NaCl").split(b"\n", 1)[1]),
        ("a cell of 8 MB", "accepted", grid(2, "x" * (8 * MIB - 4), 3)),
        ("a longer one", "file_too_large", grid(2, "x" * 8 * MIB, 3)),
        ("100,000 open quotes", "accepted", grid(2, '"x', 100_000)),
        ("a new field in each of 16,000 objects", "accepted", sparse),
        ("192 MB of shared strings", "accepted", workbook(192 * MIB)),
        ("more shared strings", "file_too_large", workbook(193 * MIB)),
    ]:
        attempt(f"Table, {name}", expected, JOB_SECONDS, job("compositions", content))


if __name__ == "__main__":
    print("| Input | Answer | Time | Peak memory |\n|---|---|--:|--:|")
    for section in [formulas, molecules, bodies, tables, jobs]:
        if section.__name__ in (sys.argv[1:] or [section.__name__]):
            section()
    sys.exit(f"Wrong or slow: {'; '.join(FAULTS)}" if FAULTS else 0)
