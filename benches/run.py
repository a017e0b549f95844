"""Times each feature through each interface, beside its peer, and prints the tables of the docs.

Usage: python benches/run.py [SECTION...]. With no name, it runs every section but `training`.
"""

import gzip
import json
import os
import pickle
import re
import statistics
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import peers
from crystals import crystals
from goal import goal
from measure import (
    ROOT,
    Cost,
    command,
    cost_of,
    duration,
    median,
    peak_mb,
    report,
    scaled,
    serving,
)
from page import page
from rdkit import Chem
from recipes import recipes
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
KINDS = {
    "smiles": ("/v1/score/smiles/batch", "smiles", "smiles"),
    "compositions": ("/v1/score/composition/batch", "formulas", "formula"),
}
RDKIT, PYMATGEN = "RDKit and scikit-learn", "pymatgen and numpy"


@cache
def forest() -> Any:
    return peers.train_mpscore(DATA)


@cache
def synthnn() -> Any:
    return peers.load_synthnn(DATA)


@cache
def others(kind: str) -> list[str]:
    """Inputs that warm a service up, and are never timed."""
    return (
        variants(AMINE, 12_000)[-2000:]
        if kind == "smiles"
        else [f"{f}He" for f in FORMULAS[-10_000:]]
    )


def batch(kind: str, items: list[Any], size: int = 100_000, **options: Any) -> Cost:
    path, key, _ = KINDS[kind]
    bodies = [{key: items[at : at + size], **options} for at in range(0, len(items), size)]
    with serving() as service:
        service.post_all(path, [{key: others(kind)[: scaled(size)], **options}])
        return service.post_all(path, bodies)


def job(kind: str, file: Path, **options: Any) -> Cost:
    with serving() as service:
        return service.cost(lambda: service.finish(service.submit(kind, file, **options)))


def headline() -> None:
    def compare(
        work: str, peer: str, theirs: Callable[[], object], rows: int, *rivals: partial[Cost]
    ) -> None:
        """The peer and our models take turns, so that a noisy moment hits them all."""
        clock = "wall" if "screening" in work else "cpu"
        turns = [[cost_of(theirs), *(ours() for ours in rivals)] for _ in range(5)]
        slow, *quick = (
            statistics.median(getattr(cost, clock) for cost in costs)
            for costs in zip(*turns, strict=True)
        )
        for ours, seconds in zip(rivals, quick, strict=True):
            times = " | ".join(duration(time / rows) for time in [seconds, slow])
            model = ours.keywords["model"]
            print(f"| {work} | `{model}` | {peer} | {times} | {slow / seconds:.1f}× |", flush=True)

    def batches(kind: str, items: list[str], *models: str) -> list[partial[Cost]]:
        return [partial(batch, kind, items, model=model) for model in models]

    for work, items, models in [
        ("A whole-number formula", FORMULAS[: scaled(10_000)], ["synthnn-plus", "synthnn"]),
        ("A fractional formula", MEASURED[: scaled(10_000)], ["synthnn-plus"]),
    ]:
        score = partial(peers.synthesizabilities, synthnn(), items)
        compare(work, PYMATGEN, score, len(items), *batches("compositions", items, *models))
    items, models = SMILES[: scaled(len(SMILES))], ["mpscore-general", "mpscore"]
    score = partial(peers.difficulties, forest(), items)
    compare("A SMILES", RDKIT, score, len(items), *batches("smiles", items, *models))
    peers.sascores(["C"])  # Loads its table.
    sascores = partial(peers.sascores, items)
    compare("A SMILES", "RDKit", sascores, len(items), *batches("smiles", items, "sascore"))
    amines, aldehydes = (
        list(PRECURSORS.smiles[PRECURSORS.role == role])[: len(items)]
        for role in [AMINE, "aldehyde"]
    )
    file, select = table("paper.csv", "smiles", amines + aldehydes), {"top_percent": 1}
    compare(
        "The paper's screening, by the clock",
        "The scripts",
        partial(peers.screen, forest(), amines, aldehydes),
        1,
        *(partial(job, "screening", file, model=model, select=select) for model in models),
    )


def cores() -> None:
    def compare(work: str, rows: int, measure: Callable[[], Cost], runs: int = 3) -> None:
        """The client is held to the same cores as the service."""
        every, walls = os.sched_getaffinity(0), []
        try:
            for count in [1, 2]:
                os.sched_setaffinity(0, sorted(every)[:count])
                walls.append(median(measure, runs).wall)
        finally:
            os.sched_setaffinity(0, every)
        times = " | ".join(map(duration, walls))
        print(f"| {work} | {rows:,} | {times} | {walls[0] / walls[1]:.2f}× |", flush=True)

    for kind, count in [("compositions", scaled(500_000)), ("smiles", scaled(120_000))]:
        items = inputs(kind, count)
        file = table("cores.csv", KINDS[kind][2], items)
        compare(f"Batches of {kind}", count, partial(batch, kind, items))
        compare(f"A job of {kind}", count, partial(job, kind, file))
        compare(f"`score {kind}`", count, partial(command, "score", kind, file))
    count, pairs = scaled(8), scratch("pairs.csv")
    pairs.write_text("aldehyde,amine\n" + "O=Cc1cc(C=O)cc(C=O)c1,N[C@@H]1CCCC[C@H]1N\n" * count)
    compare("A job of cages, at `fast`", count, partial(job, "cages", pairs, effort="fast"), 1)


def in_batches(score: Callable[[list[str]], object], items: list[str], size: int) -> None:
    for at in range(0, len(items), size):
        score(items[at : at + size])


def sizes() -> None:
    for kind, usual, most, peer, score in [
        ("compositions", 10_000, 100_000, PYMATGEN, partial(peers.synthesizabilities, synthnn())),
        ("smiles", len(SMILES), 30_000, RDKIT, partial(peers.difficulties, forest())),
    ]:
        for count, size in [(scaled(usual), 100), (scaled(most), scaled(most))]:
            items = inputs(kind, count)
            ours = median(partial(batch, kind, items, size))
            versus = beside(ours, peer, partial(in_batches, score, items, size))
            report(
                f"{kind.capitalize()}, {size:,} a batch".replace("Smiles", "SMILES"),
                count,
                ours,
                versus,
            )


def beside(ours: Cost, peer: str, work: Callable[[], object], share: float = 1) -> str:
    """`work` is the peer's way to do `share` of what we did."""
    return f"{cost_of(work).cpu / share / ours.cpu:.1f}× {peer}"


def extras() -> None:
    count = scaled(7000)
    substances = pd.read_csv(DATA / "molecules/commerce.csv").sample(count, random_state=0)
    for field, texts in [("cas", substances.cas), ("name", substances.names.str.split("|").str[0])]:
        items = [{field: text} for text in texts.dropna()]
        report(f"Molecules by `{field}`", len(items), batch("smiles", items))
    small = SMALL_FORMULAS[:count]
    rivals: dict[str, tuple[str, Callable[[], object], float]] = {
        "canonical": (RDKIT, partial(peers.canonical, forest(), SMILES[:count]), 1),
        # pymatgen takes minutes over some large formulas, so it gets the small ones.
        "charge_balance": ("pymatgen", partial(peers.oxidation_states, small), len(small) / count),
    }
    for kind, fields in [
        ("smiles", ["canonical", "explanation"]),
        ("compositions", ["charge_balance", "ehull", "hosts", "analogues", "embedding"]),
    ]:
        for field in fields:
            ours = batch(kind, inputs(kind, count), include=[field])
            report(
                f"With `{field}`",
                count,
                ours,
                beside(ours, *rivals[field]) if field in rivals else "",
            )


def echo_server() -> str:
    built = subprocess.check_output(
        ["cargo", "build", "-q", "--release", "--bench", "echo", "--message-format=json"],
        cwd=ROOT,
        text=True,
    )
    targets = (line for line in map(json.loads, built.splitlines()) if "target" in line)
    return next(str(line["executable"]) for line in targets if line["target"]["name"] == "echo")


def singles() -> None:
    def post(program: list[Any], path: str, bodies: list[Any], clients: int) -> Cost:
        with serving(*program) as service:
            return service.post_all(path, bodies, clients)

    count, echo = scaled(5000), [echo_server()]
    molecules = [{"smiles": text} for text in SMILES[:count]]
    formulas = [{"formula": text} for text in FORMULAS[:count]]
    scratch("forest").write_bytes(pickle.dumps(forest()))
    fastapi, few = [sys.executable, ROOT / "benches/peers.py", scratch("forest")], molecules[::20]
    theirs = post(fastapi, "/v1/score/smiles", few, 1).cpu / len(few)
    for clients in [1, 16]:
        floor = median(partial(post, echo, "/", molecules, clients)).cpu
        for work, path, bodies in [
            ("A formula", "composition", formulas),
            ("A SMILES", "smiles", molecules),
        ]:
            ours = median(partial(post, [], f"/v1/score/{path}", bodies, clients))
            versus = f"costs {ours.cpu / floor:.1f} axum echoes"
            if (path, clients) == ("smiles", 1):
                versus += f"; {theirs * count / ours.cpu:.0f}× FastAPI"
            report(f"{work} a request, {clients} at a time", count, ours, versus)
    system = [{"elements": ["Li", "Fe", "O"]}]
    report("Exploring Li–Fe–O", 1, median(partial(post, [], "/v1/explore", system, 1)))
    report("`score compositions KCl`", 1, median(partial(command, "score", "compositions", "KCl")))


def bulk() -> None:
    for kind, count in [("compositions", scaled(2_000_000)), ("smiles", scaled(500_000))]:
        items = inputs(kind, count)
        sample = items[:: count // scaled(50_000)]
        a_row = batch(kind, sample).cpu / len(sample)
        file = table("bulk.csv", KINDS[kind][2], items)
        for work, cost in [
            (f"A job of {kind}", job(kind, file)),
            (f"`score {kind}`", command("score", kind, file)),
        ]:
            report(work, count, cost, f"costs {cost.cpu / count / a_row:.1f} batch rows")
    file = table("paper.csv", "smiles", SMILES)
    ours = median(partial(command, "screen", file, "--top-percent", "1"))
    report("`screen`, on the paper's precursors", len(SMILES), ours)
    amines, aldehydes = scaled(100_000), scaled(10_000)
    file = table("large.csv", "smiles", variants(AMINE, amines) + variants("aldehyde", aldehydes))
    ours = job("screening", file)
    versus = f"takes {ours.wall / job('smiles', file).wall:.1f} times as long as scoring them"
    report(f"A screening of {amines:,} × {aldehydes:,}", amines + aldehydes, ours, versus)


def formats() -> None:
    count = scaled(100_000)
    file = table("rows.csv", "formula", inputs("compositions", count))
    scratch("rows.csv.gz").write_bytes(gzip.compress(file.read_bytes()))
    rows = pd.read_csv(file, keep_default_na=False)
    rows.to_json(scratch("rows.jsonl"), orient="records", lines=True)
    rows.to_excel(scratch("rows.xlsx"), index=False)
    for name in ["csv", "csv.gz", "jsonl", "xlsx"]:
        saved = scratch(f"rows.{name}")
        ours = median(partial(command, "score", "compositions", saved))
        theirs = partial(peers.score_table, synthnn(), saved, scratch("out.csv"))
        versus = beside(ours, f"pandas, {PYMATGEN}", theirs)
        report(f"`score compositions` on {name}", count, ours, versus)
    molecules = SMILES[: scaled(len(SMILES))]
    with Chem.SDWriter(str(scratch("rows.sdf"))) as writer:
        for text in molecules:
            writer.write(Chem.MolFromSmiles(text))
    ours = median(partial(command, "score", "smiles", scratch("rows.sdf")))
    read = partial(peers.sdf_difficulties, forest(), scratch("rows.sdf"))
    report("`score smiles` on SDF", len(molecules), ours, beside(ours, RDKIT, read))
    with serving() as service:
        done = service.finish(service.submit("compositions", file))
        scratch("stored.ndjson").write_bytes(service.call(f"{done}/results?format=ndjson"))
        for name, peer in [("csv", "pyarrow"), ("parquet", "pyarrow"), ("xlsx", "pandas")]:
            ours = service.cost(partial(service.call, f"{done}/results?format={name}"))
            export = partial(peers.export, scratch("stored.ndjson"), scratch(f"out.{name}"))
            report(f"A job's results as {name}", count, ours, beside(ours, peer, export))


def python() -> None:
    # Only this section needs the package to be installed.
    from python_package import python_package

    python_package()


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


def service() -> None:
    def ready() -> Cost:
        started = time.perf_counter()
        with serving() as service:
            return Cost(time.perf_counter() - started, 0, peak_mb(service.pid))

    cost = median(ready)
    print(f"| From start to ready | | {duration(cost.wall)} | | {cost.peak_mb:.0f} MB | |")
    small = table("small.csv", "smiles", SMILES[:10])
    with serving() as busy:
        long = busy.submit("smiles", table("long.csv", "smiles", inputs("smiles", 1_000_000)))
        bodies = [{"smiles": text} for text in SMILES[: scaled(2000)]]
        waits = sorted(busy.post_all("/v1/score/smiles", [body]).wall for body in bodies)
        cost = busy.cost(lambda: busy.finish(busy.submit("smiles", small)))
        assert json.loads(busy.call(long))["status"] == "running"
    slow = waits[len(waits) * 99 // 100]
    print(f"| One request beside a long job, 99th percentile | 1 | {duration(slow)} | | | |")
    print(f"| A small job beside a long one | 10 | {duration(cost.wall)} | | | |")


COSTS = (
    "| Work | Rows | Wall time | CPU time a row | Peak memory | Beside |\n|---|--:|--:|--:|--:|---|"
)
SPEED_UPS = "| Work | Model | Peer | Ours | The peer's | Speed-up |\n|---|---|---|--:|--:|--:|"
CORES = "| Work | Rows | One core | Two cores | Speed-up |\n|---|--:|--:|--:|--:|"
TABLES: list[tuple[str, str, list[Callable[[], None]]]] = [
    ("Beside what labs run today", SPEED_UPS, [headline]),
    ("Two cores", CORES, [cores]),
    ("Single requests", COSTS, [singles, service]),
    ("Batches", COSTS, [sizes, extras]),
    ("Jobs and files", COSTS, [bulk, formats, crystals]),
    ("Recipes and goals", COSTS, [recipes, goal]),
    ("Python", COSTS, [python]),
    ("The web page", COSTS, [page]),
    ("Training", COSTS, [training]),
]

if __name__ == "__main__":
    # Idle BLAS threads spin, which would count against the peers.
    threadpool_limits(1)
    names = [section.__name__ for _, _, sections in TABLES for section in sections]
    chosen = sys.argv[1:] or [name for name in names if name != "training"]
    if not set(chosen) <= set(names):
        sys.exit(f"The sections are {', '.join(names)}.")
    failed = []
    for title, header, sections in TABLES:
        if sections := [section for section in sections if section.__name__ in chosen]:
            print(f"## {title}\n\n{header}", flush=True)
            for section in sections:
                try:
                    section()
                except Exception:
                    traceback.print_exc()
                    failed.append(section.__name__)
            print()
    sys.exit(f"These sections failed: {', '.join(failed)}." if failed else 0)
