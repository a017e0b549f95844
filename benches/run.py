"""Times each feature through each interface, beside its peer, and prints a Markdown table.

Usage: python benches/run.py [SECTION...]. Each measurement has a fresh service.
"""

import gzip
import json
import pickle
import re
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import peers
from measure import BINARY, ROOT, Cost, command, cost_of, duration, peak_mb, serving
from page import page
from rdkit import Chem
from samples import (
    AMINE,
    DATA,
    FORMULAS,
    MEASURED,
    PRECURSORS,
    SMILES,
    inputs,
    scratch,
    table,
    variants,
)
from threadpoolctl import threadpool_limits

SMALL_FORMULAS = [text for text in FORMULAS[:1000] if not re.search(r"\d\d|[5-9]", text)]
MOLECULE_MODELS = ["mpscore", "mpscore-plus", "mpscore-general"]
BATCHES = {
    "smiles": ("/v1/score/smiles/batch", "smiles"),
    "compositions": ("/v1/score/composition/batch", "formulas"),
}


def report(work: str, rows: int, cost: Cost, versus: str = "") -> None:
    memory = f"{cost.peak_mb:.0f} MB" if cost.peak_mb else ""
    print(
        f"| {work} | {rows:,} | {duration(cost.wall)} | {duration(cost.cpu / rows)} | {memory} | {versus} |",
        flush=True,
    )


@cache
def forest() -> Any:
    return peers.train_mpscore(DATA)


def median(measure: Callable[[], Cost]) -> Cost:
    return sorted((measure() for _ in range(5)), key=lambda cost: cost.wall)[2]


def batch(kind: str, count: int, size: int, **options: Any) -> Cost:
    return batch_of(kind, inputs(kind, count), size, **options)


def batch_of(kind: str, items: list[Any], size: int, **options: Any) -> Cost:
    path, key = BATCHES[kind]
    bodies = [{key: items[at : at + size], **options} for at in range(0, len(items), size)]

    def measure() -> Cost:
        with serving() as service:
            return service.post_all(path, bodies)

    return median(measure)


def in_batches(score: Callable[[list[str]], object], items: list[str], size: int) -> None:
    for at in range(0, len(items), size):
        score(items[at : at + size])


def batches() -> None:
    for kind, models, usual, peer, score in [
        (
            "smiles",
            MOLECULE_MODELS,
            len(SMILES),
            "RDKit and scikit-learn",
            partial(peers.difficulties, forest()),
        ),
        (
            "compositions",
            ["synthnn", "synthnn-plus"],
            10_000,
            "pymatgen and numpy",
            partial(peers.synthesizabilities, peers.load_synthnn(DATA)),
        ),
    ]:
        for count, size in [(usual, 100), (usual, usual), (10 * usual, 10 * usual)]:
            work = partial(cost_of, partial(in_batches, score, inputs(kind, count), size))
            theirs = (median(work) if kind == "compositions" else work()).cpu
            for model in models:
                ours = batch(kind, count, size, model=model)
                report(
                    f"Batches of {size:,}, `{model}`",
                    count,
                    ours,
                    f"{theirs / ours.cpu:.1f}× {peer}",
                )


def fractional() -> None:
    items = MEASURED[:10_000]
    score = partial(peers.synthesizabilities, peers.load_synthnn(DATA), items)
    ours = batch_of("compositions", items, len(items))
    theirs = median(partial(cost_of, score)).cpu
    versus = f"{theirs / ours.cpu:.1f}× pymatgen and numpy"
    report("Batch of fractional formulas", len(items), ours, versus)


def names() -> None:
    substances = pd.read_csv(DATA / "molecules/commerce.csv").sample(10_000, random_state=0)
    for field, texts in [("cas", substances.cas), ("name", substances.names.str.split("|").str[0])]:
        items = [{field: text} for text in texts.dropna()]
        report(f"Batch by `{field}`", len(items), batch_of("smiles", items, len(items)))


def beside(ours: Cost, peer: str, work: Callable[[], object], share: float = 1) -> str:
    """`work` is the peer's way to do `share` of what we did."""
    return f"{cost_of(work).cpu / share / ours.cpu:.1f}× {peer}"


def extras() -> None:
    count, peers_rows = 7000, SMILES[:7000]
    peers.sascores(["C"])  # Loads its table.
    ours = batch("smiles", count, count, model="sascore")
    report(
        "Batch on `sascore`",
        count,
        ours,
        beside(ours, "RDKit", partial(peers.sascores, peers_rows)),
    )
    rivals: dict[str, tuple[str, Callable[[], object], float]] = {
        "canonical": ("RDKit and scikit-learn", partial(peers.canonical, forest(), peers_rows), 1),
        # pymatgen takes minutes over some large formulas, so it gets the small ones.
        "charge_balance": (
            "pymatgen",
            partial(peers.oxidation_states, SMALL_FORMULAS),
            len(SMALL_FORMULAS) / count,
        ),
    }
    for kind, fields in [
        ("smiles", ["canonical", "explanation"]),
        ("compositions", ["charge_balance", "ehull", "hosts", "analogues", "embedding"]),
    ]:
        for field in fields:
            ours = batch(kind, count, count, include=[field])
            versus = beside(ours, *rivals[field]) if field in rivals else ""
            report(f"Batch with `{field}`", count, ours, versus)


def one_a_request(clients: int) -> None:
    bodies = [{"smiles": text} for text in SMILES]
    scratch("forest").write_bytes(pickle.dumps(forest()))
    with serving(sys.executable, ROOT / "benches/peers.py", scratch("forest")) as peer:
        fastapi = peer.post_all("/v1/score/smiles", bodies[::20], clients).cpu / len(bodies[::20])
    built = subprocess.check_output(
        ["cargo", "build", "-q", "--release", "--bench", "echo", "--message-format=json"],
        cwd=ROOT,
        text=True,
    )
    with serving(
        next(
            line["executable"]
            for line in map(json.loads, built.splitlines())
            if line.get("target", {}).get("name") == "echo"
        )
    ) as peer:
        echo = peer.post_all("/", bodies, clients).cpu
    for model in ["mpscore", "mpscore-general", "synthnn", "synthnn-plus"]:
        path, field, items = (
            ("smiles", "smiles", SMILES)
            if "mp" in model
            else ("composition", "formula", FORMULAS[: len(SMILES)])
        )
        with serving() as service:
            cost = service.post_all(
                f"/v1/score/{path}", [{field: item, "model": model} for item in items], clients
            )
        faster = f"{fastapi * len(items) / cost.cpu:.0f}× FastAPI; " if "mp" in model else ""
        report(
            f"One a request, {clients} at a time, `{model}`",
            len(items),
            cost,
            f"{faster}costs {cost.cpu / echo:.1f} axum echoes",
        )


def singles() -> None:
    one_a_request(1)
    one_a_request(16)
    with serving() as service:
        report(
            "`/v1/explore`, three elements",
            1,
            service.post_all("/v1/explore", [{"elements": ["Li", "Fe", "O"]}]),
        )


def job(kind: str, file: Path, *program: str, **options: Any) -> Cost:
    with serving(*program) as service:
        return service.cost(lambda: service.finish(service.submit(kind, file, **options)))


def screenings() -> None:
    by_role = [list(PRECURSORS.smiles[PRECURSORS.role == role]) for role in [AMINE, "aldehyde"]]
    theirs = median(partial(cost_of, partial(peers.screen, forest(), *by_role))).wall
    file = table("paper.csv", "smiles", SMILES)
    for model in ["mpscore", "mpscore-general"]:
        ours = median(partial(job, "screening", file, model=model, select={"top_percent": 1}))
        report(
            f"The paper's screening to its first page, `{model}`",
            len(SMILES),
            ours,
            f"{theirs / ours.wall:.1f}× the scripts, in wall time",
        )
    ours = median(partial(command, "screen", file, "--top-percent", "1"))
    report(
        "`screen`, the same",
        len(SMILES),
        ours,
        f"{theirs / ours.wall:.1f}× the scripts, in wall time",
    )
    file = table("large.csv", "smiles", variants(AMINE, 100_000) + variants("aldehyde", 10_000))
    ours = job("screening", file)
    report(
        "Top 10,000 of 100,000 × 10,000",
        110_000,
        ours,
        f"takes {ours.wall / job('smiles', file).wall:.1f} times as long as scoring them",
    )


def bulk() -> None:
    for kind, column, most in [
        ("compositions", "formula", 5_000_000),
        ("smiles", "smiles", 1_000_000),
    ]:
        for count in [most // 10, most]:
            items, (path, key) = inputs(kind, count), BATCHES[kind]
            with serving() as service:
                a_row = service.post_all(path, [{key: items[:: count // 100_000]}]).cpu / 100_000
            file = table("bulk.csv", column, items)
            for work, cost in [
                (f"Job of {kind}", job(kind, file)),
                (f"`score {kind}`", command("score", kind, file)),
            ]:
                report(work, count, cost, f"costs {cost.cpu / count / a_row:.1f} batch rows")


def formats() -> None:
    count = 200_000
    file = table("rows.csv", "formula", inputs("compositions", count))
    with serving() as service:
        done = service.finish(service.submit("compositions", file))
        scratch("stored.ndjson").write_bytes(service.call(f"{done}/results?format=ndjson"))
        for name, peer in [
            ("ndjson", ""),
            ("csv", "pyarrow"),
            ("parquet", "pyarrow"),
            ("xlsx", "pandas"),
        ]:
            ours = service.cost(partial(service.call, f"{done}/results?format={name}"))
            theirs = partial(peers.export, scratch("stored.ndjson"), scratch(f"out.{name}"))
            report(f"Export as {name}", count, ours, peer and beside(ours, peer, theirs))
        report("A page", 10_000, service.cost(partial(service.call, f"{done}/results?limit=10000")))
    scratch("rows.csv.gz").write_bytes(gzip.compress(file.read_bytes()))
    rows = pd.read_csv(file, keep_default_na=False)
    rows.to_json(scratch("rows.jsonl"), orient="records", lines=True)
    rows.to_excel(scratch("rows.xlsx"), index=False)
    for name in ["csv", "csv.gz", "jsonl", "xlsx"]:
        file = scratch(f"rows.{name}")
        ours = median(partial(command, "score", "compositions", file))
        theirs = partial(peers.score_table, peers.load_synthnn(DATA), file, scratch("out.csv"))
        report(
            f"`score compositions` on {name}",
            count,
            ours,
            beside(ours, "pandas, pymatgen and numpy", theirs),
        )
    with Chem.SDWriter(str(scratch("rows.sdf"))) as writer:
        for text in SMILES:
            writer.write(Chem.MolFromSmiles(text))
    ours = command("score", "smiles", scratch("rows.sdf"))
    read = partial(peers.sdf_difficulties, forest(), scratch("rows.sdf"))
    report("`score smiles` on SDF", len(SMILES), ours, beside(ours, "RDKit and scikit-learn", read))


def training() -> None:
    for model, name in [
        ("mpscore", "molecules/labels"),
        ("mpscore-plus", "molecules/labels"),
        ("mpscore-general", "molecules/commerce"),
        ("synthnn", "compositions/known"),
        ("synthnn-plus", "compositions/known"),
        ("ehull", "compositions/formation"),
    ]:
        ours = command("train", model, "--data", DATA)
        theirs = partial(peers.train_mpscore, DATA, 5)
        versus = beside(ours, "RDKit and scikit-learn", theirs) if model == "mpscore" else ""
        report(f"`train {model}`", len(pd.read_csv(DATA / f"{name}.csv")), ours, versus)


def load() -> None:
    with serving() as service:
        long = service.submit("smiles", table("long.csv", "smiles", inputs("smiles", 1_000_000)))
        waits = sorted(
            service.post_all("/v1/score/smiles", [{"smiles": text}]).wall for text in SMILES[:2000]
        )
        small = service.cost(
            lambda: service.finish(
                service.submit("smiles", table("small.csv", "smiles", SMILES[:10]))
            )
        )
        assert json.loads(service.call(long))["status"] == "running"
    print(f"| One request beside a long job, 99th percentile | 1 | {duration(waits[1979])} | | | |")
    print(f"| A small job beside a long one | 10 | {duration(small.wall)} | | | |")


def start() -> None:
    def ready() -> Cost:
        started = time.perf_counter()
        with serving() as service:
            return Cost(time.perf_counter() - started, 0, peak_mb(service.pid))

    cost = median(ready)
    print(f"| Start to ready | | {duration(cost.wall)} | | {cost.peak_mb:.0f} MB | |")
    report("`score compositions KCl`", 1, median(partial(command, "score", "compositions", "KCl")))


def cages() -> None:
    scratch("pairs.csv").write_text(
        "aldehyde,amine\n" + "O=Cc1cc(C=O)cc(C=O)c1,N[C@@H]1CCCC[C@H]1N\n" * 4
    )
    one, two = (
        job(
            "cages",
            scratch("pairs.csv"),
            BINARY,
            "serve",
            "--workers",
            count,
            "--listen",
            effort="fast",
        )
        for count in "12"
    )
    report("Cages job, CC3 at `fast`", 4, two, f"{one.wall / two.wall:.2f}× one worker")


SECTIONS: list[Callable[[], None]] = [
    start,
    singles,
    batches,
    fractional,
    names,
    extras,
    screenings,
    bulk,
    formats,
    load,
    cages,
    page,
    training,
]

if __name__ == "__main__":
    # Idle BLAS threads spin, which would count against the peers.
    threadpool_limits(1)
    print(
        "| Work | Rows | Wall time | CPU time a row | Peak memory | Beside |\n|---|--:|--:|--:|--:|---|"
    )
    for section in SECTIONS:
        if section.__name__ in (sys.argv[1:] or [section.__name__]):
            section()
