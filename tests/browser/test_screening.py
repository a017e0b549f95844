"""From a dropped file to a cage in 3D."""

import re
import time

import pytest
from driver import MARKUP, TRIALDEHYDE, Tab, diamines, keyed_only
from playwright.sync_api import expect

ZONE = "Amines and aldehydes"
SHELF = f"""id,smiles
{MARKUP},NCCN
salt,NCCN.Cl.Cl
A-3,N[C@@H]1CCCC[C@H]1N
A-4,NCCCCN
broken,{MARKUP}
ethanol,CCO
T-1,{TRIALDEHYDE}
"""


def test_a_dropped_file_is_screened(tab: Tab) -> None:
    page = tab.page
    tab.open("screening")
    tab.drop(ZONE, "wrong.csv", "")
    page.get_by_text("Remove", exact=True).click()
    expect(page.locator("main")).not_to_contain_text("wrong.csv")
    tab.drop(ZONE, f"{MARKUP}.csv", SHELF)
    tab.field("Amount").fill("2")
    page.get_by_text("More options").click()
    tab.field("In stock: ids, names or SMILES, one a line").fill("salt")
    tab.check_narrow()
    tab.click("Screen")
    expect(page.locator("h1")).to_contain_text("succeeded")
    expect(page.locator("main")).to_contain_text(f"{MARKUP}.csv: 7 rows, read from smiles, ids")
    expect(page.locator(".figures dd")).to_have_text(["3", "1", "1", "2", "3", "2"])

    summary = tab.service.call("/v1/jobs")["jobs"][0]["summary"]
    plot = page.get_by_role("region", name="Difficulty of all pairs")
    expect(plot).to_contain_text(
        f"2 of 3 pairs selected, up to a difficulty of {summary['cutoff']:.3f}"
    )
    assert tab.tips(plot.get_by_role("img"))
    expect(tab.rows).to_have_count(2)
    expect(tab.rows.first.get_by_role("img")).to_have_count(2)
    expect(tab.rows.first).to_contain_text(f"{MARKUP}, saltNCCNin stock")
    tab.check_narrow()

    saved = tab.table()
    assert [row["rank"] for row in saved] == ["1", "2"]
    assert [tab.download(name)[:2] for name in ["Excel", "Parquet"]] == [b"PK", b"PA"]
    tab.choose_tab("Left out (2)")
    expect(tab.rows.locator(".ids")).to_have_text(["broken", "ethanol"])
    expect(tab.rows.first).to_contain_text(MARKUP)
    tab.choose_tab("All input rows")
    expect(tab.rows.nth(1)).to_contain_text("same as row 1")
    tab.choose_tab("To order")
    expect(tab.rows).to_have_count(3)
    assert TRIALDEHYDE.encode() in tab.download("JSON Lines")

    tab.click("Share")
    other = Tab(page.context.new_page(), tab.service)
    other.open(tab.field("Link").input_value().split("#/")[1])
    expect(other.rows).to_have_count(2)
    other.go("Jobs")
    expect(other.page.get_by_role("table")).to_contain_text(MARKUP)
    other.check()


def test_selections_are_compared(tab: Tab) -> None:
    tab.open("screening")
    tab.drop(ZONE, "chains.smi", "\n".join([*diamines(40), TRIALDEHYDE]))
    tab.field("Keep the easiest pairs by").select_option("top_percent")
    tab.field("Amount").fill("10")
    tab.page.get_by_text("More options").click()
    tab.field("Compare with").select_option("sascore")
    tab.field("Add a random control sample").check()
    tab.click("Screen")
    selections = tab.page.get_by_role("region", name="Selections").locator("td:first-child")
    expect(selections).to_have_text(["mpscore-general", "sascore", "control"])
    tab.field("Selected by").select_option("control")
    expect(tab.rows).to_have_count(4)


def test_a_cage_turns_around_its_cavity(tab: Tab) -> None:
    page = tab.page
    tab.open("screening")
    tab.drop(ZONE, "cc3.smi", f"N[C@@H]1CCCC[C@H]1N\n{TRIALDEHYDE}\n")
    tab.field("Cages").select_option("fast")
    tab.click("Screen")
    expect(tab.rows.first).to_contain_text("persistent")
    tab.settle()
    plot = page.get_by_role("img", name="Ease against cavity")
    [(tip, (x, y))] = tab.tips(plot).items()
    assert re.fullmatch(r"Rank 1: persistent, [4-6]\.\d Å", tip)
    assert tab.download("SDF").rstrip().endswith(b"$$$$")

    plot.click(position={"x": x, "y": y})
    cage = tab.field("A cage of 168 atoms, in 3D")
    expect(cage).to_have_attribute("width", re.compile(r"\d"))
    pictures = [cage.evaluate("canvas => canvas.toDataURL()")]
    for change in [
        lambda: cage.drag_to(cage, target_position={"x": 60, "y": 90}),
        lambda: cage.press("ArrowLeft"),
        lambda: tab.field("Cavity").uncheck(),
    ]:
        change()
        pictures.append(cage.evaluate("canvas => canvas.toDataURL()"))
    assert len(set(pictures)) == 4
    tab.check_narrow()

    # The viewer draws the cavity at the origin, so the centre of mass must be there.
    xyz = tab.download("XYZ", page.get_by_role("dialog")).decode()
    atoms = [line.split() for line in xyz.splitlines()[2:]]
    masses = {"H": 1.008, "C": 12.011, "N": 14.007}
    for axis in (1, 2, 3):
        assert abs(sum(masses[atom[0]] * float(atom[axis]) for atom in atoms)) < 1


def test_a_long_job_shows_progress_and_can_be_cancelled_and_deleted(tab: Tab) -> None:
    pairs = [{"aldehyde": TRIALDEHYDE, "amine": amine} for amine in diamines(50)]
    pairs[0]["amine"] = f"NCC {MARKUP}"
    job = tab.service.call("/v1/jobs/cages", {"pairs": pairs, "effort": "paper"})
    tab.open(f"jobs/{job['id']}")
    expect(tab.field("Progress")).to_have_attribute("max", "50")
    expect(tab.rows.first.locator(".error")).to_contain_text("amine")
    expect(tab.rows.first).to_contain_text(MARKUP)
    tab.click("Cancel")
    expect(tab.page.locator("h1")).to_contain_text("cancelled")
    tab.page.once("dialog", lambda dialog: dialog.accept())
    tab.click("Delete")
    expect(tab.page.get_by_text("There are no jobs yet.")).to_be_visible()

    tab.refusals |= {404, 422}
    tab.go("Screening")
    tab.drop(ZONE, f"{MARKUP}.csv", "")
    tab.click("Screen")
    expect(tab.page.get_by_role("alert")).to_contain_text(MARKUP)
    tab.page.goto(f"{tab.service.url}/#/jobs/{job['id']}")
    expect(tab.page.get_by_role("alert")).to_have_text("There is no such job.")


@pytest.mark.parametrize("service", [None], indirect=True)
def test_a_molfile_past_999_atoms_is_read(tab: Tab) -> None:
    table = ["BEGIN ATOM", "1 C 0 0 0 0", "2 Cl 1.5 -2 3 0 CHG=1", "END ATOM"]
    table += ["BEGIN BOND", "1 1 1 2", "END BOND"]
    text = "\n\n\n  0  0  0  0  0  0  0  0  0  0999 V3000\n" + "".join(
        f"M  V30 {x}\n" for x in table
    )
    tab.open("screening")
    read = "async text => (await import('/web/lib/molfile.js')).readMolfile(text)"
    structure = tab.page.evaluate(read, text)
    assert structure["atoms"][1] == {"element": "Cl", "position": [1.5, -2, 3]}
    assert structure["bonds"] == [[0, 1]]


@keyed_only
def test_100_000_results_page_sort_and_filter_without_the_service(tab: Tab) -> None:
    aldehydes = [f"O=Cc1cc(C=O)c({'C' * length})c(C=O)c1" for length in range(1, 51)]
    amines = [{"smiles": amine, "id": f"A-{at}-"} for at, amine in enumerate(diamines(2000))]
    request = {"precursors": amines + aldehydes, "select": {"top_percent": 100}}
    job = tab.service.call("/v1/jobs/screening", request)
    while not tab.service.call(f"/v1/jobs/{job['id']}")["finished_at"]:
        time.sleep(0.1)
    tab.open("screening")
    status, ranks = tab.page.get_by_role("status"), tab.rows.locator("[data-title=Rank]")
    tab.page.goto(f"{tab.service.url}/#/jobs/{job['id']}")
    status.filter(has_text="1–20 of 100,000").wait_for()
    tab.settle()
    tab.requests.clear()

    for name in ["Next", "Cage mass", "Cage mass"]:
        tab.click(name)
    expect(tab.rows.first).to_contain_text(aldehydes[-1])
    tab.click("Rank")
    tab.field("Page").fill("5000")
    tab.field("Page").press("Enter")
    expect(ranks).to_have_text([f"{rank:,}" for rank in range(99_981, 100_001)])
    tab.field("Search").fill("a-1234-")
    expect(status).to_have_text("1–20 of 50")
    assert not [url for url in tab.requests if "/v1/jobs" in url]
