"""A test runs twice, unless it says otherwise: against a service without a key, and with one."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from driver import WIDE, Service, Tab
from playwright.sync_api import Browser, expect, sync_playwright

# It only keeps a broken page from hanging the run.
PATIENCE_MS = 60_000


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


@pytest.fixture(params=[None, "a-test-key"], ids=["open", "keyed"])
def service(request: pytest.FixtureRequest, tmp_path: Path) -> Iterator[Service]:
    service = Service(tmp_path, request.param)
    yield service
    service.stop()


@pytest.fixture
def tab(browser: Browser, service: Service) -> Iterator[Tab]:
    with browser.new_context(viewport={"width": WIDE[0], "height": WIDE[1]}) as context:
        context.set_default_timeout(PATIENCE_MS)
        tab = Tab(context.new_page(), service)
        yield tab
        tab.check()
