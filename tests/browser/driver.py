"""The real service, and a browser tab on its page that notes whatever goes wrong."""

import csv
import io
import json
import os
import re
import subprocess
import time
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from playwright.sync_api import ConsoleMessage, Locator, Page, Route, expect

TRIALDEHYDE = "O=Cc1cc(C=O)cc(C=O)c1"
MARKUP = "<img src=x onerror=alert(1)><b id=injected>"
WIDE = (1280, 900)
NARROW = (390, 800)


def diamines(count: int) -> list[str]:
    """Distinct diamines, up to 65,536."""
    links = ["C", "OC", "C(C)", "C(F)"]
    return [
        "NCC(Cl)" + "".join(links[number >> 2 * place & 3] for place in range(8)) + "CN"
        for number in range(count)
    ]


# For a test that takes long, and sends no kind of request that others do not send without a key.
keyed_only = pytest.mark.parametrize("service", ["a-test-key"], indirect=True)


class Service:
    def __init__(self, folder: Path, key: str | None) -> None:
        self.key = key
        settings = {name: value for name, value in os.environ.items() if "SYNTHSCORE_" not in name}
        settings |= {"SYNTHSCORE_API_KEY": key} if key else {}
        command = [os.environ["SYNTHSCORE"], "serve", "--listen", "127.0.0.1:0"]
        log = folder / "log"
        with log.open("w") as out:
            self.process = subprocess.Popen(
                [*command, "--data-dir", folder / "data"], stderr=out, env=settings
            )
        while not (found := re.search(r"listening on (http://\S+)\s", log.read_text())):
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.02)
        self.url = found[1]

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def call(self, path: str, body: object = None) -> Any:
        """A GET, or with a body a POST."""
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        data = None if body is None else json.dumps(body).encode()
        with build_opener(ProxyHandler({})).open(Request(self.url + path, data, headers)) as answer:
            return json.load(answer)


class Tab:
    def __init__(self, page: Page, service: Service) -> None:
        self.page, self.service = page, service
        self.faults: list[str] = []
        self.requests: list[str] = []
        # Chromium logs every refused request, so a test that causes one names its status.
        self.refusals: set[int] = set()
        page.on("console", self._note)
        page.on("pageerror", lambda error: self.faults.append(f"{error.stack}"))
        page.on("request", lambda request: self.requests.append(request.url))
        if folder := os.environ.get("PAGE_FOLDER"):
            page.route(f"{service.url}/", lambda route: _serve_index(route, Path(folder)))
            page.route(re.compile(r"/web/.*\.(js|css)$"), lambda route: _serve(route, Path(folder)))

    def _note(self, message: ConsoleMessage) -> None:
        expected = any(f"status of {status}" in message.text for status in self.refusals)
        if message.type in ("error", "warning") and not expected:
            self.faults.append(message.text)

    def check(self) -> None:
        """What must hold after every test."""
        assert self.faults == []
        own = (f"{self.service.url}/", f"blob:{self.service.url}/")
        assert [url for url in self.requests if not url.startswith(own)] == []
        key = self.service.key
        assert not key or all(key not in url for url in [self.page.url, *self.requests])
        assert self.page.locator("#injected, img[src=x]").count() == 0

    def open(self, view: str) -> None:
        self.page.goto(f"{self.service.url}/#/{view}")
        if self.service.key:
            self.field("API key").fill(self.service.key)
            self.click("Continue")
        expect(self.page.locator("h1")).to_be_visible()

    def go(self, view: str) -> None:
        self.page.get_by_role("navigation").get_by_role("link", name=view).click()
        expect(self.page.locator("h1")).to_have_text(view)

    def field(self, label: str) -> Locator:
        return self.page.get_by_label(label, exact=True)

    def click(self, name: str) -> None:
        exact = re.compile(f"^{re.escape(name)}\\W*$")
        self.page.get_by_role("button", name=exact).click()

    def choose_tab(self, name: str) -> None:
        self.page.get_by_role("tab", name=name).click()

    def drop(self, label: str, name: str, text: str) -> None:
        """Drags a file onto a drop zone."""
        make = """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }"""
        transfer = self.page.evaluate_handle(make, [name, text])
        self.field(label).dispatch_event("drop", {"dataTransfer": transfer})

    def drop_from_disk(self, label: str, path: Path) -> None:
        """Drags a file or a folder onto a drop zone, as the desktop does."""
        zone = self.page.locator(".drop").filter(has_text=label)
        zone.scroll_into_view_if_needed()
        box = zone.bounding_box()
        assert box
        data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        drag = {"x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        session = self.page.context.new_cdp_session(self.page)
        for step in ["dragEnter", "dragOver", "drop"]:
            session.send("Input.dispatchDragEvent", {"type": step, **drag})

    def more_options(self) -> None:
        self.page.get_by_text("More options").last.click()

    def table(self, within: Locator | None = None) -> list[dict[str, str]]:
        """Downloads the rows on show as CSV."""
        return list(csv.DictReader(io.StringIO(self.download("CSV", within).decode("utf-8-sig"))))

    def download(self, name: str, within: Locator | None = None) -> bytes:
        with self.page.expect_download() as started:
            (within or self.page).get_by_role("button", name=name, exact=True).click()
        return started.value.path().read_bytes()

    @property
    def rows(self) -> Locator:
        return self.page.locator(".data tbody tr")

    def settle(self) -> None:
        """Waits for every request, and every drawing."""
        expect(self.page.locator("[aria-busy], .drawing:empty")).to_have_count(0)

    def tips(self, plot: Locator) -> dict[str, tuple[float, float]]:
        """Sweeps the pointer over a plot, and gives each tip with the middle of where it shows."""
        sweep = """canvas => {
            const [box, tip, seen] = [canvas.getBoundingClientRect(), canvas.nextSibling, {}];
            for (let x = 0; x < box.width; x += 9) {
                for (let y = 0; y < box.height; y += 9) {
                    canvas.onpointermove({offsetX: x, offsetY: y});
                    if (!tip.hidden) (seen[tip.textContent] ??= []).push([x, y]);
                }
            }
            return seen;
        }"""
        expect(plot).to_have_attribute("width", re.compile(r"\d"))
        return {
            tip: (sum(x for x, _ in places) / len(places), sum(y for _, y in places) / len(places))
            for tip, places in plot.evaluate(sweep).items()
        }

    def check_narrow(self) -> None:
        """The page must fit a phone without scrolling sideways."""
        self.page.set_viewport_size({"width": NARROW[0], "height": NARROW[1]})
        assert self.page.evaluate("document.documentElement.scrollWidth") <= NARROW[0]
        self.page.set_viewport_size({"width": WIDE[0], "height": WIDE[1]})


def _serve_index(route: Route, folder: Path) -> None:
    # The service's headers hold the page to its Content-Security-Policy.
    policy = {"Content-Security-Policy": route.fetch().headers["content-security-policy"]}
    route.fulfill(path=folder / "index.html", headers=policy)


def _serve(route: Route, folder: Path) -> None:
    route.fulfill(path=folder / route.request.url.split("/web/", 1)[1])
