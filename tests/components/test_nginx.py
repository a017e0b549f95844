"""nginx with nothing set but `proxy_pass`, at the root and under a path prefix."""

import json
import re
from urllib.parse import urljoin, urlsplit

import pytest
import requests
import yaml
from servers import TIMEOUT_S, Servers, free_port, http, new_database, run_a_job

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port};
        location {prefix}/ {{ proxy_pass {service}/; {more} }}
    }}
}}
"""

prefixes = pytest.mark.parametrize("prefix", ["", "/lab/synthscore"])


def behind_nginx(servers: Servers, service: str, prefix: str, more: str = "") -> str:
    port, file = free_port(), servers.folder / "nginx.conf"
    file.write_text(CONFIGURATION.format(port=port, prefix=prefix, service=service, more=more))
    servers.start(["nginx", "-p", str(servers.folder), "-c", str(file), "-e", "stderr"], port)
    return f"http://127.0.0.1:{port}{prefix}"


@prefixes
def test_events_arrive_while_the_job_is_still_waiting(servers: Servers, prefix: str) -> None:
    url = behind_nginx(servers, servers.service(database_url=new_database(), workers="0"), prefix)
    job = http.post(f"{url}/v1/jobs/smiles", json={"smiles": ["NCCN"]}).json()["id"]
    with http.get(f"{url}/v1/jobs/{job}/events", stream=True, timeout=TIMEOUT_S) as events:
        lines = (line for line in events.iter_lines(1) if line.startswith(b"data:"))
        assert json.loads(next(lines)[5:])["status"] == "queued"
        http.post(f"{url}/v1/jobs/{job}/cancel")
        assert json.loads(next(lines)[5:])["status"] == "cancelled"


@prefixes
def test_the_page_and_the_api_docs_find_all_that_they_need(servers: Servers, prefix: str) -> None:
    url = behind_nginx(servers, servers.service(), prefix)
    run_a_job(url)
    for start in ["/", "/docs"]:
        page = http.get(url + start)
        links = re.findall(r'(?:src|href)="([^"#]+)"', page.text)
        assert page.ok and links
        for link in links:
            assert http.get(urljoin(page.url, link)).ok, link
    [link] = re.findall(r'"url": "(.*)"', http.get(f"{url}/docs/swagger-initializer.js").text)
    document = http.get(urljoin(f"{url}/docs/", link))
    root = urljoin(document.url, yaml.safe_load(document.text)["servers"][0]["url"])
    assert root.rstrip("/") == url

    # As a browser sends them for the page itself, and for a page from another site.
    own = {"Origin": f"http://{urlsplit(url).netloc}", "Sec-Fetch-Site": "same-origin"}
    foreign = {"Origin": "http://lab.example", "Sec-Fetch-Site": "cross-site"}
    for headers, status in [(own, 200), (foreign, 403)]:
        answer = http.post(f"{url}/v1/score/smiles", json={"smiles": "NCCN"}, headers=headers)
        assert answer.status_code == status


def test_a_new_jobs_location_has_the_forwarded_prefix(servers: Servers) -> None:
    more = "proxy_set_header X-Forwarded-Prefix /lab;"
    url = behind_nginx(servers, servers.service(), "/lab", more)
    job = http.post(f"{url}/v1/jobs/smiles", json={"smiles": ["NCCN"]})
    assert http.get(urljoin(job.url, job.headers["Location"])).json()["id"] == job.json()["id"]


def test_a_download_that_the_service_does_not_finish_is_an_error(servers: Servers) -> None:
    service = servers.service()
    # Otherwise nginx would have all of it before the kill.
    url = behind_nginx(servers, service, "", "proxy_max_temp_file_size 0;")
    table = "formula,note\n" + f"NaCl,{'x' * 8000}\n" * 6000
    job = http.post(f"{service}/v1/jobs/compositions", files={"file": table}).json()["id"]
    http.get(f"{url}/v1/jobs/{job}/events")
    path = f"{url}/v1/jobs/{job}/results?format=csv"
    assert http.get(path).text.count("\n") == 6001
    with http.get(path, stream=True) as download, pytest.raises(requests.RequestException):
        servers.processes[0].kill()
        list(download.iter_content(1 << 20))
