"""The processes of one test."""

import os
import socket
import subprocess
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import requests

ROOT = Path(__file__).resolve().parents[2]
# It only keeps a broken build from hanging the run.
TIMEOUT_S = 120

http = requests.Session()
http.trust_env = False


class Exited(Exception):
    """A server did not start. The message is its log."""


def eventually(holds: Callable[[], Any]) -> None:
    deadline = time.monotonic() + TIMEOUT_S
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def psql(url: str, statement: str) -> str:
    command = ["psql", url, "--no-psqlrc", "--tuples-only", "--no-align", "--command", statement]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def new_database() -> str:
    """The URL of an empty database on the server that .ci/postgres started."""
    server, name = os.environ["TEST_DATABASE_URL"], f"test_{uuid.uuid4().hex}"
    psql(server, f"CREATE DATABASE {name}")
    return f"{server.rsplit('/', 1)[0]}/{name}"


def run_a_job(url: str) -> None:
    job = http.post(f"{url}/v1/jobs/smiles", json={"smiles": [{"smiles": "NCCN", "id": "α"}]})
    assert job.status_code == 202, job.text
    path = f"{url}/v1/jobs/{job.json()['id']}"
    assert '"status":"succeeded"' in http.get(f"{path}/events", timeout=TIMEOUT_S).text
    assert http.get(f"{path}/results").json()["results"][0]["id"] == "α"
    assert http.delete(path).status_code == 204


class Servers:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.processes: list[subprocess.Popen[bytes]] = []

    def start(self, command: list[str], port: int, **options: Any) -> subprocess.Popen[bytes]:
        log = self.folder / f"{port}.log"
        with log.open("w") as out:
            process = subprocess.Popen(command, stdout=out, stderr=out, cwd=self.folder, **options)
        self.processes.append(process)

        def listens() -> bool:
            if process.poll() is not None:
                raise Exited(log.read_text())
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        eventually(listens)
        return process

    def service(self, environment: dict[str, str] | None = None, **settings: str) -> str:
        port = free_port()
        settings |= {"listen": f"127.0.0.1:{port}", "data_dir": f"data-{port}"}
        variables = {f"SYNTHSCORE_{name.upper()}": value for name, value in settings.items()}
        self.start([os.environ["SYNTHSCORE"], "serve"], port, env=variables | (environment or {}))
        return f"http://127.0.0.1:{port}"

    def stop(self) -> None:
        for process in reversed(self.processes):
            process.terminate()
            process.wait()
