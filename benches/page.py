"""Times the web page in headless Chromium, on a screening's results."""

import time
from collections.abc import Callable

from measure import duration, serving
from playwright.sync_api import Locator, Page, sync_playwright
from samples import AMINE, table, variants

# How long an action holds the page, with the layout that follows it.
HOLDS = """element => {
    const started = performance.now();
    if (element.tagName !== "INPUT") element.click();
    else Object.assign(element, { value: "r12" }).dispatchEvent(new Event("input"));
    document.body.offsetHeight;
    return (performance.now() - started) / 1000;
}"""


def until(tab: Page, condition: str, action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    tab.evaluate(
        f"async () => {{ while (!({condition})) await new Promise(requestAnimationFrame); }}"
    )
    return time.perf_counter() - started


def steps(tab: Page, url: str, pairs: int) -> dict[str, float]:
    first = until(tab, "document.querySelector('.data tbody tr')", lambda: tab.goto(url))
    status = "document.querySelector('.pager [role=status]').textContent"
    rest = until(tab, f"{status}.endsWith(' of {pairs:,}')", lambda: None)
    controls: dict[str, Locator] = {
        "next page": tab.get_by_role("button", name="Next"),
        "sort": tab.get_by_role("button", name="Cage mass"),
        "search": tab.get_by_label("Search", exact=True),
    }
    held = {name: float(control.evaluate(HOLDS)) for name, control in controls.items()}
    return {"first rows shown": first, "every row read": first + rest, **held}


def page() -> None:
    file = table("page.csv", "smiles", variants(AMINE, 2000) + variants("aldehyde", 100))
    with sync_playwright() as playwright, serving() as service:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        for pairs in [10_000, 100_000]:
            job = service.finish(service.submit("screening", file, select={"top_k": pairs}))
            url = f"http://{service.address}/#{job.removeprefix('/v1')}"
            for step, seconds in steps(browser.new_page(), url, pairs).items():
                print(f"| Web page, {step} | {pairs:,} | {duration(seconds)} | | | |", flush=True)
