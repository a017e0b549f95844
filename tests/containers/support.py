"""The image under test, Compose projects of it, and a client of the service."""

import atexit
import functools
import json
import os
import secrets
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

REPOSITORY = Path(__file__).resolve().parents[2]
IMAGE = "synthscore-test:image"
BUILD_STAGE = "synthscore-test:build"
BASE_IMAGES = {
    "RUST_IMAGE": "synthscore-stand-in:rust",
    "RUNTIME_IMAGE": "synthscore-stand-in:runtime",
}
BUILD_ARGUMENTS = [f"--build-arg={name}={image}" for name, image in BASE_IMAGES.items()]
# The workspace's own, with room for a build script that runs again.
MAX_CRATES_COMPILED = 10
TRIALDEHYDE = "O=Cc1cc(C=O)cc(C=O)c1"


def run(*command: str, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(
        command,
        cwd=REPOSITORY,
        env=env,
        input="",
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout.strip()


def inspect(container: str) -> Any:
    return json.loads(run("docker", "inspect", container))[0]


def logs(container: str) -> str:
    return subprocess.check_output(
        ["docker", "logs", container], stderr=subprocess.STDOUT, text=True
    )


def eventually(ask: Callable[[], T | None]) -> T:
    """Asks until the answer is true. The deadline only keeps a broken build from hanging."""
    deadline = time.monotonic() + 120
    while not (answer := ask()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return answer


def wait_until_healthy(container: str) -> None:
    eventually(lambda: inspect(container)["State"]["Health"]["Status"] == "healthy")


@functools.cache
def build_image() -> None:
    """Every later build of the Dockerfile finds this one's layers in the cache."""
    build = [
        "docker",
        "build",
        "--force-rm",
        "--file=docker/Dockerfile",
        *BUILD_ARGUMENTS,
        ".",
    ]
    atexit.register(run, "docker", "image", "rm", "--force", IMAGE, BUILD_STAGE)
    with subprocess.Popen(
        [*build, "--target=build", f"--tag={BUILD_STAGE}"],
        cwd=REPOSITORY,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        output = ""
        for line in process.stdout or []:
            output += line
            if output.count("Compiling") > MAX_CRATES_COMPILED:
                process.terminate()
                raise AssertionError(f"{output}\nRun `cargo test --release` first.")
    assert process.returncode == 0, output
    run(*build, f"--tag={IMAGE}")


@dataclass
class Api:
    address: str
    key: str

    def request(self, path: str, body: object = None) -> tuple[int, bytes]:
        request = urllib.request.Request(
            f"http://{self.address}{path}",
            data=None if body is None else json.dumps(body).encode(),
            headers={"Authorization": f"Bearer {self.key}"},
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(request, timeout=60) as answer:
                return answer.status, answer.read()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read()

    def json(self, path: str, body: object = None) -> Any:
        status, answer = self.request(path, body)
        assert status in (200, 202), answer
        return json.loads(answer)

    def submit(self, kind: str, body: object) -> str:
        return str(self.json(f"/v1/jobs/{kind}", body)["id"])

    def outcome(self, job: str) -> tuple[Any, list[Any]]:
        """The summary and the rows of a job, once it has succeeded."""
        eventually(lambda: self.json(f"/v1/jobs/{job}")["finished_at"])
        ended = self.json(f"/v1/jobs/{job}")
        assert ended["status"] == "succeeded", ended
        status, rows = self.request(f"/v1/jobs/{job}/results?format=ndjson")
        assert status == 200, rows
        return ended["summary"], [json.loads(row) for row in rows.splitlines()]


class Project:
    """One of the Compose files, under a name and with a password of its own."""

    def __init__(self, file: str, **variables: str) -> None:
        self.name = f"synthscore-test-{secrets.token_hex(4)}"
        self.file = f"docker/{file}"
        # With characters that would need escaping in a URL.
        self.password = f"@/:%#{secrets.token_hex(16)}"
        self.variables = {
            "PATH": os.environ["PATH"],
            "SYNTHSCORE_IMAGE": IMAGE,
            "POSTGRES_IMAGE": "synthscore-stand-in:postgres",
            "POSTGRES_PASSWORD": self.password,
            **variables,
        }

    def compose(self, *arguments: str) -> str:
        names = [f"--project-name={self.name}", f"--file={self.file}"]
        return run("docker-compose", *names, *arguments, env=self.variables)

    def start(self) -> None:
        self.compose("build", *BUILD_ARGUMENTS)
        self.compose("up", "--detach")

    def remove(self) -> None:
        self.compose("down", "--volumes", "--timeout=1")

    def containers(self, service: str) -> list[str]:
        return self.compose("ps", "--quiet", service).split()

    def replicas(self) -> list[Api]:
        replicas = []
        for container in self.containers("api"):
            wait_until_healthy(container)
            address = run("docker", "port", container, "8080")
            assert address.startswith("127.0.0.1:"), address
            replicas.append(Api(address, run("docker", "exec", container, "synthscore", "key")))
        return replicas


def screening(diamines: int) -> dict[str, object]:
    """A request with one pair for each of so many distinct diamines."""
    links = ["C", "OC", "C(C)", "C(F)"]
    chains = ("".join(links[n >> 2 * at & 3] for at in range(8)) for n in range(diamines))
    return {"precursors": [TRIALDEHYDE, *(f"NCC(Cl){chain}CN" for chain in chains)]}
