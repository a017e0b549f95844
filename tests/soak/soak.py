"""Runs every kind of job through kills, a full disk and bad clients. See docs/robustness.md.

It needs Linux, and root to mount a small disk. It talks only to the service that it starts.
"""

import argparse
import contextlib
import hashlib
import json
import os
import random
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import requests

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("SYNTHSCORE", str(ROOT / "target/release/synthscore"))
CAP_MB, DISK_MB, MAX_SLOWDOWN = 1024, 400, 5
# How long the jobs that are open at the end may still take.
DRAIN_S = 300
USERS = ["first", "second", "third"]
TRIALDEHYDE = "O=Cc1cc(C=O)cc(C=O)c1"


def cases() -> list[tuple[str, dict[str, Any]]]:
    links = ["C", "OC", "C(C)", "C(F)"]
    amines = ["NCC" + "".join(links[n >> 2 * k & 3] for k in range(7)) + "CN" for n in range(8000)]
    formulas = [f"Li{1 + n % 50}Fe{1 + n // 50 % 50}O{1 + n // 2500}" for n in range(40_000)]
    cages = {"effort": "fast", "topology": "Tri2Di3"}
    return [
        ("compositions", {"formulas": formulas}),
        ("smiles", {"smiles": amines, "keep": {"top_k": 5000}}),
        ("screening", {"precursors": [*amines, TRIALDEHYDE]}),
        ("screening", {"precursors": ["NCCN", "NCCCN", TRIALDEHYDE], "cages": cages}),
        ("cages", {"pairs": [{"aldehyde": TRIALDEHYDE, "amine": "NCCCCN"}], **cages}),
    ]


def score_singles(port: int, seconds: float) -> list[float]:
    """The milliseconds that each answer took. It runs in a process of its own."""
    end, took = time.monotonic() + seconds, []
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    while time.monotonic() < end:
        time.sleep(0.02)
        started = time.perf_counter()
        try:
            key = {"Authorization": "Bearer first"}
            connection.request("GET", "/v1/score/composition?formula=LiFePO4", headers=key)
            assert b"synthesizability" in connection.getresponse().read()
            took.append(1000 * (time.perf_counter() - started))
        except (OSError, HTTPException):
            connection.close()
    return took


class Soak:
    def __init__(self, disk: Path, log: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        self.disk, self.log, self.peak_mb = disk, log, 0
        self.end = self.give_up = time.monotonic() + DRAIN_S
        self.counts: Counter[str] = Counter()
        self.guard = threading.Lock()
        self.start()

    def start(self) -> None:
        keys = {f"SYNTHSCORE_API_KEYS__{name}": name for name in [*USERS, "rude"]}
        command = [BINARY, "--data-dir", str(self.disk / "data"), "serve", "--listen"]
        with self.log.open("a") as log:
            self.service = subprocess.Popen(
                [*command, f"127.0.0.1:{self.port}"], env=keys, stderr=log
            )

    def call(self, key: str, method: str, path: str, **request: Any) -> requests.Response:
        """Tries until the service gives an answer that waiting would not change."""
        headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": uuid.uuid4().hex}
        with requests.Session() as http:
            http.trust_env = False
            while time.monotonic() < self.give_up:
                with contextlib.suppress(requests.RequestException):
                    url = f"http://127.0.0.1:{self.port}{path}"
                    answer = http.request(method, url, headers=headers, timeout=60, **request)
                    if answer.status_code not in (408, 503, 507):
                        return answer
                    self.counts[f"answers {answer.status_code}"] += 1
                time.sleep(0.5)
        raise TimeoutError(f"{method} {path}")

    def run_job(self, key: str, kind: str, body: dict[str, Any]) -> tuple[str, str]:
        """The job's path, and a hash of its summary and results."""
        answer = self.call(key, "POST", f"/v1/jobs/{kind}", json=body)
        assert answer.status_code == 202, answer.text
        path = answer.headers["Location"]
        while not (job := self.call(key, "GET", path).json())["finished_at"]:
            self.call(key, "GET", f"{path}/events")
        assert job["status"] == "succeeded", job
        rows = self.call(key, "GET", f"{path}/results?format=ndjson").text.replace(job["id"], "")
        return path, hashlib.sha256((json.dumps(job["summary"]) + rows).encode()).hexdigest()

    def work(self, key: str, expected: list[str]) -> None:
        turns = list(zip(cases(), expected, strict=True))
        turn = USERS.index(key) * 2
        while time.monotonic() < self.end:
            (kind, body), undisturbed = turns[turn % len(turns)]
            path, results = self.run_job(key, kind, body)
            assert results == undisturbed, f"{path} differs from an undisturbed run"
            assert self.call(key, "DELETE", path).status_code in (204, 404)
            self.counts[f"{kind} jobs"] += 1
            turn += 1
        assert self.call(key, "GET", "/v1/jobs").json()["jobs"] == [], "a retry made a second job"

    def kill(self) -> None:
        with self.guard:
            self.service.kill()
            self.service.wait()
            self.start()
        self.counts["kills"] += 1

    @contextlib.contextmanager
    def full_disk(self) -> Iterator[None]:
        with (self.disk / "ballast").open("wb", buffering=0) as ballast:
            with contextlib.suppress(OSError):
                for _ in range(DISK_MB + 1):
                    ballast.write(bytes(1 << 20))
        self.counts["full disks"] += 1
        yield
        (self.disk / "ballast").unlink()

    def disturb(self, chance: random.Random) -> None:
        while time.monotonic() < self.end - 30:
            time.sleep(chance.uniform(5, 15))
            self.kill()
            time.sleep(chance.uniform(2, 10))
            with self.full_disk():
                time.sleep(3)
                if chance.random() < 0.5:
                    self.kill()
                time.sleep(3)

    def misbehave(self, chance: random.Random, job: str) -> None:
        """Begins a request, goes on at a crawl for a while, and hangs up."""
        lines = [f"GET {job}/results?format={name}" for name in ["ndjson", "xlsx"]]
        lines += ["POST /v1/jobs/smiles", "POST /v1/score/smiles/batch"]
        while time.monotonic() < self.end:
            line = chance.choice(lines)
            length = "Content-Length: 9000000\r\n" * line.startswith("POST")
            head = f"{line} HTTP/1.{chance.randrange(2)}\r\nAuthorization: Bearer rude\r\n{length}"
            with (
                contextlib.suppress(OSError),
                socket.create_connection(("127.0.0.1", self.port), 5) as connection,
            ):
                connection.sendall(f"{head}\r\n".encode())
                self.counts["dropped connections"] += 1
                for _ in range(chance.choice([0, 5, 20])):
                    connection.send(b" ") if length else connection.recv(100)
                    time.sleep(1)
            time.sleep(1)

    def watch_memory(self, is_over: Callable[[], bool]) -> None:
        while not is_over():
            with self.guard:
                assert self.service.poll() is None, "the service died by itself"
                status = Path(f"/proc/{self.service.pid}/status").read_text()
                self.peak_mb = max(
                    self.peak_mb, int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) >> 10
                )
                assert self.peak_mb < CAP_MB, "the service passed its memory cap"
            time.sleep(0.1)

    def run(self, seconds: float, seed: int) -> bool:
        undisturbed = [self.run_job("rude", kind, body) for kind, body in cases()]
        with (
            ProcessPoolExecutor(1, get_context("spawn")) as apart,
            ThreadPoolExecutor(16) as threads,
        ):
            idle = apart.submit(score_singles, self.port, min(seconds, 20)).result()
            self.end = time.monotonic() + seconds
            self.give_up = self.end + DRAIN_S
            busy = apart.submit(score_singles, self.port, seconds)
            hashes, large = [job[1] for job in undisturbed], undisturbed[0][0]
            tasks = [threads.submit(self.work, key, hashes) for key in USERS]
            tasks.append(threads.submit(self.disturb, random.Random(seed)))
            for number in range(1, 9):
                tasks.append(threads.submit(self.misbehave, random.Random(seed + number), large))
            try:
                self.watch_memory(lambda: all(task.done() for task in tasks))
            finally:
                self.end = self.give_up = 0
                self.service.kill()
            for task in tasks:
                task.result()
        before, during = (statistics.quantiles(ms, n=100)[98] for ms in [idle, busy.result()])
        print(
            f"Every job had the results of an undisturbed run: {dict(sorted(self.counts.items()))}"
        )
        print(f"Peak resident memory: {self.peak_mb} MB")
        print(
            f"99th percentile of single scores: {before:.2f} ms idle, {during:.2f} ms in the soak"
        )
        return during <= MAX_SLOWDOWN * before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, choices=range(1, 61), metavar="1..60", default=15)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    log = Path(tempfile.mkdtemp(prefix="synthscore-soak-")) / "log"
    print(f"The service logs to {log}")
    with tempfile.TemporaryDirectory() as disk, contextlib.ExitStack() as undo:
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m", "tmpfs", disk], check=True
        )
        undo.callback(subprocess.run, ["umount", "--lazy", disk])
        soak = Soak(Path(disk), log)
        undo.callback(lambda: soak.service.kill())
        if not soak.run(60 * arguments.minutes, arguments.seed):
            sys.exit(f"Single scores slowed down more than {MAX_SLOWDOWN} times.")


if __name__ == "__main__":
    main()
