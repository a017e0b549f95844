"""Records a release's store for later releases to open: python tests/stores/record.py VERSION."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import requests

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("SYNTHSCORE", str(ROOT / "target/release/synthscore"))
TRIALDEHYDE = "O=Cc1cc(C=O)cc(C=O)c1"
CAGES = {"effort": "fast", "topology": "Tri2Di3"}

GOAL = {"goal": {"count": 1}, "cages": {"effort": "fast"}}
SHORTLIST = {"include": ["recipe", "ehull", "hosts"], "keep": {"top_k": 3, "sort": "score"}}


def fill(url: str) -> dict[str, Any]:
    def submit(kind: str, **request: Any) -> str:
        return str(requests.post(f"{url}/v1/jobs/{kind}", **request).headers["Location"])

    pairs = [{"aldehyde": TRIALDEHYDE, "amine": amine} for amine in ["NCCCCN", "CCO"]]
    screening = {"precursors": [TRIALDEHYDE, "NCCCCN", "C"], "compare": ["sascore"], "cages": CAGES}
    jobs = [
        submit("compositions", files={"file": (ROOT / "examples/compositions.csv").read_bytes()}),
        submit("smiles", json={"smiles": ["NCCN", "C1"], "model": "lab"}),
        submit("cages", json={"pairs": pairs, **CAGES}),
        submit("screening", json=screening),
        submit("screening", json={"precursors": [TRIALDEHYDE, "NCCN"], **GOAL}),
        submit(
            "compositions",
            files={"file": (ROOT / "examples/generated.zip").read_bytes()},
            data={"options": json.dumps(SHORTLIST)},
        ),
        submit("screening", files={"file": (ROOT / "examples/precursors.csv").read_bytes()}),
    ]
    for job in jobs:
        requests.get(f"{url}{job}/events").raise_for_status()
    paths = [job + listing for job in jobs for listing in ["", "/results"]]
    paths += [
        f"{jobs[-1]}/precursors",
        f"{jobs[-1]}/order",
        f"{jobs[-1]}/weigh-out?millimoles=0.1",
        "/v1/score/smiles?smiles=CCBr&model=lab",
    ]
    requests.post(f"{url}{jobs[-1]}/pool", json={"name": "Shelf"}).raise_for_status()
    label = {"labeller": "bench-1", "smiles": "NCCN", "answer": "yes"}
    requests.post(f"{url}/v1/labels", json=label).raise_for_status()
    paths += ["/v1/labels", "/v1/labels/pools"]
    answers = {path: requests.get(url + path).json() for path in paths}
    unfinished = submit("cages", json={"pairs": pairs * 2, **CAGES})
    return {"answers": answers, "unfinished": unfinished.split("/")[-1]}


def record(target: Path, scratch: Path) -> None:
    program = [BINARY, "--data-dir", str(scratch / "live")]
    rows = (f"{'C' * size}O,easy\n{'C' * size}(Br)I,hard\n" for size in range(1, 21))
    (scratch / "labels.csv").write_text("smiles,label\n" + "".join(rows))
    subprocess.run(
        [*program, "train", "mpscore", "--id", "lab", "--data", str(scratch / "labels.csv")],
        check=True,
    )
    with subprocess.Popen(
        [*program, "serve", "--listen", "127.0.0.1:0"], stderr=subprocess.PIPE, text=True
    ) as service:
        try:
            url = next(line.split()[-1] for line in service.stderr or [] if "listening on" in line)
            expected = fill(url)
        finally:
            service.kill()
    subprocess.run([*program, "backup", str(scratch / "copy")], check=True)
    target.mkdir()
    shutil.make_archive(str(target / "data"), "zip", scratch / "copy")
    (target / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record(Path(__file__).parent / sys.argv[1], Path(folder))
