"""The service's OpenAPI document, as other tools read it."""

import importlib
import io
import subprocess
import sys
from typing import Any

import pytest
import yaml
from openapi_spec_validator import validate
from servers import ROOT, Servers, eventually, http


def test_the_document_is_valid_and_its_answers_are_strings(servers: Servers) -> None:
    served = http.get(f"{servers.service()}/openapi.yaml").text
    for text in [served, (ROOT / "openapi.yaml").read_text()]:
        document = yaml.safe_load(text)
        validate(document)
        assert {"yes", "no"} <= set(document["components"]["schemas"]["Answer"]["enum"])


def test_a_generated_client_submits_a_file_and_reads_its_results(
    servers: Servers, monkeypatch: pytest.MonkeyPatch
) -> None:
    url = servers.service(api_key="a-test-key")
    (servers.folder / "openapi.yaml").write_text(http.get(f"{url}/openapi.yaml").text)
    (servers.folder / "generator.yaml").write_text("post_hooks: []\n")
    generate = [sys.executable, "-m", "openapi_python_client", "generate"]
    files = ["--path", "openapi.yaml", "--config", "generator.yaml", "--output-path", "generated"]
    subprocess.run([*generate, *files, "--meta", "none"], cwd=servers.folder, check=True)
    monkeypatch.syspath_prepend(servers.folder)

    def module(name: str) -> Any:
        return importlib.import_module(f"generated.{name}")

    client = module("client").AuthenticatedClient(
        url, token="a-test-key", httpx_args={"trust_env": False}
    )

    def call(operation: str, *path: str, **more: Any) -> Any:
        return module(f"api.jobs.{operation}").sync(*path, client=client, **more)

    table = module("types").File(io.BytesIO(b"formula\nNaCl\nXx\n"), "salts.csv", "text/csv")
    job = call("submit_compositions", body=module("models").UploadForm(file=[table]))
    eventually(lambda: call("get_job", job.id).finished_at)
    assert call("get_job", job.id).files[0].name == "salts.csv"
    salt, unknown = (row.to_dict() for row in call("results", job.id).results)
    assert salt["synthesizable"] is True and unknown["error"]["code"]
