"""Compositions and molecules, and signing in."""

import math
import re

import pytest
from driver import MARKUP, Tab
from playwright.sync_api import expect


def test_pasted_formulas_show_their_scores_and_reasons(tab: Tab) -> None:
    tab.open("compositions")
    tab.field("Formulas, one a line").fill(f"Fe3O4\n\n NaCl7 \nAl2(SO4\n{MARKUP}")
    tab.click("Score")
    expect(tab.rows).to_have_count(4)
    answer = tab.service.call("/v1/score/composition?formula=Fe3O4&include=analogues")
    score, analogue = f"{answer['synthesizability']:.3f}", answer["analogues"][0]["formula"]
    for text in [score, "synthesizable", "Fe2+", "Fe3+", analogue]:
        expect(tab.rows.first).to_contain_text(text)
    expect(tab.rows.nth(1)).to_contain_text("not balanced")
    expect(tab.rows.nth(2).locator("mark")).to_have_text("(")
    expect(tab.rows.nth(3).locator("code")).to_have_text(MARKUP)
    tab.check_narrow()

    tab.click("Save as a job")
    expect(tab.page.locator("h1")).to_contain_text("succeeded")
    tab.field("Verdict").select_option("Error")
    expect(tab.rows).to_have_count(2)
    assert score[:4] in tab.download("CSV").decode()


def test_a_system_is_a_curve_or_a_triangle(tab: Tab) -> None:
    tab.open("compositions")
    tab.choose_tab("Explore a system")
    tab.field("Elements").fill("li, o")
    tab.click("Explore")
    tips = tab.tips(tab.field("Synthesizability along Li–O"))
    oxide, peroxide = (_known(tips, formula) for formula in ["Li₂O", "Li₂O₂"])
    assert oxide[0] < peroxide[0]

    tab.field("Elements").fill("LiFeO")
    tab.click("Explore")
    triangle = tab.field("Synthesizability across Li–Fe–O")
    expect(triangle).to_be_visible()
    box = triangle.bounding_box()
    assert box
    # LiFeO2 is half way up the middle.
    triangle.hover(position={"x": box["width"] / 2, "y": box["height"] / 2})
    expect(tab.page.get_by_role("tooltip")).to_have_text(re.compile("LiFeO₂: .*, known"))
    # A tip that no pointer takes away, as when a phone is turned.
    tab.page.mouse.move(0, 0)
    middle = {"offsetX": box["width"] / 2, "offsetY": box["height"] / 2}
    triangle.evaluate("(canvas, middle) => void canvas.onpointermove(middle)", middle)
    expect(tab.page.get_by_role("tooltip")).to_be_visible()
    tab.check_narrow()

    tab.refusals.add(422)
    tab.field("Elements").fill("O <b>")
    tab.click("Explore")
    expect(tab.page.get_by_role("alert")).to_contain_text("'<b>' is not")


def _known(tips: dict[str, tuple[float, float]], formula: str) -> tuple[float, float]:
    [place] = [at for tip, at in tips.items() if re.fullmatch(f"{formula}: .*, known", tip)]
    return place


def test_results_can_be_mapped(tab: Tab) -> None:
    tab.open("compositions")
    tab.click("Try an example")
    tab.click("Map these results")
    assert len(tab.tips(tab.field("A map of 24 compositions"))) > 18


@pytest.mark.parametrize("service", [None], indirect=True)
@pytest.mark.parametrize("size", [9, 150])
def test_the_map_keeps_clusters_apart(tab: Tab, size: int) -> None:
    tab.open("compositions")
    vectors = [
        [10 * (axis == point % 3) + math.sin(point * point + axis * point) for axis in range(8)]
        for point in range(size)
    ]
    run = "async rows => [...[...(await import('/web/lib/tsne.js')).tsne(rows)].at(-1)]"
    flat = tab.page.evaluate(run, vectors)
    places = list(enumerate(zip(flat[::2], flat[1::2], strict=True)))
    for point, place in places:
        _, nearest = min((math.dist(place, at), other) for other, at in places if other != point)
        assert nearest % 3 == point % 3


def test_molecules_are_drawn_explained_and_scored_by_every_model(tab: Tab) -> None:
    smiles = "N[C@@H]1CCCC[C@H]1N"
    tab.open("molecules")
    tab.field("SMILES, names or CAS numbers, one a line").fill(
        f"{smiles}\nNCCN.Cl.Cl\nC1CC\nCCO {MARKUP}"
    )
    with tab.page.expect_response(re.compile("drawing.*1N&explain=mpscore-general")):
        tab.click("Score")
    expect(tab.rows.first.get_by_role("img", name=smiles)).to_be_visible()
    for model in ["mpscore-general", "mpscore", "sascore"]:
        answer = tab.service.call("/v1/score/smiles", {"smiles": smiles, "model": model})
        score = tab.rows.first.locator(f"[data-title={model}] b").inner_text()
        assert float(score) == pytest.approx(answer["difficulty"], abs=6e-4)
    expect(tab.rows.nth(1)).to_contain_text("read as NCCN")
    expect(tab.rows.nth(2).locator(".error")).to_contain_text("ring")
    expect(tab.rows.nth(3)).to_contain_text(MARKUP)
    tab.check_narrow()
    tab.rows.first.get_by_role("img").click()
    expect(tab.field("Structure").get_by_role("img", name=smiles)).to_be_visible()
    tab.click("Close")

    tab.drop("Or score whole files", "shelf.smi", "NCCN first\nCCO second\n")
    expect(tab.page.locator("h1")).to_contain_text("succeeded")
    expect(tab.rows.nth(1).get_by_role("img", name="CCO")).to_be_visible()


@pytest.mark.parametrize("service", ["the-right-key"], indirect=True)
def test_a_wrong_key_is_asked_for_again_and_a_right_one_is_kept(tab: Tab) -> None:
    tab.refusals.add(401)
    tab.page.goto(tab.service.url)
    tab.field("API key").fill("wröng €")
    tab.click("Continue")
    expect(tab.page.get_by_role("dialog")).to_contain_text("did not accept")
    tab.field("API key").fill(" the-right-key ")
    tab.click("Continue")
    expect(tab.page.locator("h1")).to_have_text("Compositions")
    tab.page.reload()
    expect(tab.page.locator("h1")).to_have_text("Compositions")
    assert tab.page.evaluate("localStorage.length") == 0
