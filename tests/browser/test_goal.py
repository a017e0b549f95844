"""Predicted cavities, a goal, and the lists that take its cages to the bench."""

import re

from driver import TRIALDEHYDE, Tab, keyed_only
from playwright.sync_api import expect

ZONE = "Amines and aldehydes"
SHELF = f"""id,smiles,price
salt,NCCN.Cl.Cl,12.50
dach,N[C@@H]1CCCC[C@H]1N,48.00
tfb,{TRIALDEHYDE},95.00
"""


@keyed_only
def test_pairs_that_are_not_built_are_plotted_by_their_predictions(tab: Tab) -> None:
    tab.open("screening")
    tab.drop(ZONE, "shelf.csv", SHELF + "floppy,NCCCCCCCCN,9.00\n")
    tab.click("Screen")
    expect(tab.rows).to_have_count(3)
    job = tab.service.call("/v1/jobs")["jobs"][0]["id"]
    pairs = tab.service.call(f"/v1/jobs/{job}/results")["results"]
    widest = max(pairs, key=lambda pair: pair["predicted"]["cavity_diameter"])
    cavity = widest["predicted"]["cavity_diameter"]
    tab.field("Predicted from (Å)").fill(str(cavity))
    expect(tab.rows).to_have_count(1)
    plot = tab.page.get_by_role("img", name="Ease against cavity")
    [(tip, (x, y))] = tab.tips(plot).items()
    assert re.match(f"Rank {widest['rank']}: predicted to", tip)
    plot.click(position={"x": x, "y": y})
    expect(tab.page.get_by_role("dialog")).to_contain_text("likely to stay open")


@keyed_only
def test_a_goal_is_met_and_its_lists_follow_the_filters(tab: Tab) -> None:
    page = tab.page
    tab.open("screening")
    tab.drop(ZONE, "shelf.csv", SHELF)
    tab.field("Find").select_option("goal")
    tab.field("Cages wanted").fill("2")
    tab.field("Cavity from (Å)").fill("3")
    tab.field("Cavity up to (Å)").fill("9")
    tab.field("Effort").select_option("fast")
    tab.check_narrow()
    tab.click("Screen")
    expect(page.locator("h1")).to_contain_text("succeeded")
    expect(page.locator("main")).to_contain_text("The goal is met: 2 of 2 persistent cages")
    expect(tab.rows).to_have_count(2)
    tab.check_narrow()

    job = tab.service.call("/v1/jobs")["jobs"][0]["id"]
    pairs = tab.service.call(f"/v1/jobs/{job}/results")["results"]
    narrow, wide = sorted(pairs, key=lambda pair: pair["cage"]["cavity_diameter"])
    between = (narrow["cage"]["cavity_diameter"] + wide["cage"]["cavity_diameter"]) / 2
    tab.choose_tab("To order")
    expect(tab.rows).to_have_count(3)
    expect(tab.rows.filter(has_text="salt")).to_contain_text(re.compile(r"price 12\.50.*133\.0"))
    tab.field("Cavity from (Å)").fill(str(between))
    kept = sorted([wide["amine"]["ids"][0], "tfb"])
    expect(tab.rows).to_have_count(2)
    assert sorted(tab.rows.locator(".ids").all_inner_texts()) == kept
    assert sorted(row["ids"] for row in tab.table()) == kept

    tab.choose_tab("Weigh-out")
    expect(tab.rows.locator(".ids")).to_have_text(kept)
    assert [row["rank"] for row in tab.table()] == [str(wide["rank"])]
    tab.check_narrow()
