"""Starts servers and commands, and reads their CPU time and peak memory from Linux."""

import http.client
import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import requests

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("SYNTHSCORE", str(ROOT / "target/release/synthscore"))
JSON = {"Content-Type": "application/json"}
# Under 1, every section has fewer rows, to check quickly that it runs.
SCALE = float(os.environ.get("BENCH_SCALE", "1"))


@dataclass
class Cost:
    wall: float
    cpu: float
    peak_mb: float | None = None


def duration(seconds: float) -> str:
    scale, unit = next(
        (scale, unit)
        for scale, unit in [(1, "s"), (1e3, "ms"), (1e6, "µs")]
        if seconds * scale >= 1 or unit == "µs"
    )
    return f"{seconds * scale:.3g} {unit}"


def scaled(rows: int) -> int:
    return max(1, round(rows * SCALE))


def report(work: str, rows: int, cost: Cost, versus: str = "") -> None:
    """Prints one row of a section's table."""
    memory = f"{cost.peak_mb:.0f} MB" if cost.peak_mb else ""
    cells = [work, f"{rows:,}", duration(cost.wall), duration(cost.cpu / rows), memory, versus]
    print(f"| {' | '.join(cells)} |", flush=True)


def median(measure: Callable[[], Cost], runs: int = 3) -> Cost:
    return sorted((measure() for _ in range(runs)), key=lambda cost: cost.wall)[runs // 2]


def peak_mb(pid: int) -> float:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return 0


def cost_of(work: Callable[[], object], pid: int = 0) -> Cost:
    """The time that `work` takes, and the CPU time that process `pid` (or this one) spends meanwhile."""
    clock = (~pid << 3) | 2  # What clock_getcpuclockid gives: /proc counts only hundredths.
    wall, cpu = time.perf_counter(), time.clock_gettime(clock)
    work()
    return Cost(
        time.perf_counter() - wall, time.clock_gettime(clock) - cpu, peak_mb(pid) if pid else None
    )


def command(*arguments: str | Path) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        started, peak = time.perf_counter(), 0.0
        line = [BINARY, "--data-dir", folder, *arguments]
        child = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        # The child's own rusage would count the memory of the Python that forked it.
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            peak = max(peak, peak_mb(child.pid))
            time.sleep(0.001 + min(0.02, (time.perf_counter() - started) / 100))
        child.returncode = os.waitstatus_to_exitcode(ended[1])
        assert child.returncode in (0, 3), line
        return Cost(time.perf_counter() - started, ended[2].ru_utime + ended[2].ru_stime, peak)


def answer_on(connection: http.client.HTTPConnection) -> bytes:
    response = connection.getresponse()
    answer = response.read()
    assert response.status < 300, answer
    return answer


class Server:
    def __init__(self, address: str, pid: int) -> None:
        self.address, self.pid = address, pid
        self.connection = http.client.HTTPConnection(address)

    def call(self, path: str, body: bytes | None = None) -> bytes:
        self.connection.request("GET" if body is None else "POST", path, body, JSON)
        return answer_on(self.connection)

    def cost(self, work: Callable[[], object]) -> Cost:
        return cost_of(work, self.pid)

    def post_all(self, path: str, bodies: list[dict[str, Any]], clients: int = 1) -> Cost:
        """Posts every body, with one request under way for each client."""
        others = (http.client.HTTPConnection(self.address) for _ in range(clients - 1))
        connections = [self.connection, *others]
        encoded = [json.dumps(body).encode() for body in bodies]

        def send() -> None:
            for at in range(0, len(encoded), clients):
                turn = list(zip(connections, encoded[at : at + clients], strict=False))
                for connection, body in turn:
                    connection.request("POST", path, body, JSON)
                for connection, _ in turn:
                    answer_on(connection)

        return self.cost(send)

    def submit(self, kind: str, table: Path, **options: Any) -> str:
        with table.open("rb") as file:
            answer = requests.post(
                f"http://{self.address}/v1/jobs/{kind}",
                files={"file": file},
                data={"options": json.dumps(options)},
            )
        answer.raise_for_status()
        return answer.headers["Location"]

    def finish(self, job: str) -> str:
        """Waits for a job, and reads its first page."""
        self.call(f"{job}/events")
        self.call(f"{job}/results?limit=100")
        return job


@contextmanager
def serving(*program: str | Path, models: dict[str, Path] | None = None) -> Iterator[Server]:
    """Runs `program` with a free address as its last argument; by default, a fresh synthscore.

    `models` are the folders of published weights to import first.
    """
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as folder:
        for name, weights in (models or {}).items():
            install = [BINARY, "--data-dir", folder, "models", "import", name, str(weights)]
            subprocess.run(install, check=True, capture_output=True)
        line = [*(program or (BINARY, "serve", "--listen")), address]
        child = subprocess.Popen(
            line, env=os.environ | {"SYNTHSCORE_DATA_DIR": folder, "SYNTHSCORE_LOG": "warn"}
        )
        try:
            while True:
                assert child.poll() is None, line
                with suppress(ConnectionRefusedError):
                    (server := Server(address, child.pid)).call("/healthz")
                    break
                time.sleep(0.002)
            yield server
        finally:
            child.kill()
            child.wait()
