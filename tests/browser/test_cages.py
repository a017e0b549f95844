"""One cage from two SMILES, and the pores of a structure file."""

import re

from driver import MARKUP, TRIALDEHYDE, Tab, keyed_only
from playwright.sync_api import expect


def build(tab: Tab, aldehyde: str, amine: str) -> None:
    tab.field("Aldehyde, as SMILES").fill(aldehyde)
    tab.field("Amine, as SMILES").fill(amine)
    tab.field("Effort").select_option("fast")
    tab.click("Build")


@keyed_only
def test_a_cage_is_built_weighed_out_and_measured_again_from_its_file(tab: Tab) -> None:
    page = tab.page
    tab.open("cages")
    build(tab, TRIALDEHYDE, "NCCN.Cl.Cl")
    expect(tab.field("A cage of 108 atoms, in 3D")).to_be_visible()
    job = tab.service.call("/v1/jobs")["jobs"][0]["id"]
    cage = tab.service.call(f"/v1/jobs/{job}/results")["results"][0]["cage"]
    for text in [
        f"Cavity{cage['cavity_diameter']:.1f} Å",
        f"Spread{cage['cavity_spread']:.1f} Å",
        "C48H48N12",
        "It does not say that the cage will form.",
    ]:
        expect(page.locator("main")).to_contain_text(text)
    # Six of the dihydrochloride, at 133.02 g/mol, and a base for each of its protons.
    expect(tab.rows).to_contain_text(re.compile(r"79\.8 mg \(0\.6 mmol\).*\(1\.2 mmol\)"))
    tab.field("Millimoles of each cage").fill("1")
    expect(tab.rows).to_contain_text("798.1 mg")
    tab.check_narrow()

    xyz = tab.download("XYZ").decode()
    tab.go("Cages")
    tab.choose_tab("Measure pores")
    tab.drop("Structures", "cc1.xyz", xyz)
    cavity = tab.rows.locator("[data-title='Cavity (Å)']")
    expect(cavity).to_be_visible()
    assert abs(float(cavity.inner_text()) - cage["cavity_diameter"]) < 0.01
    tab.check_narrow()
    tab.refusals.add(422)
    tab.drop("Structures", f"{MARKUP}.xyz", "no structure")
    expect(tab.rows.locator(".error")).to_be_visible()
    expect(tab.rows).to_contain_text(MARKUP)


@keyed_only
def test_topologies_are_compared(tab: Tab) -> None:
    tab.open("cages")
    tab.field("Topology").select_option("auto")
    build(tab, "O=CC=O", "NCC(CN)CN")
    compared = tab.page.get_by_role("table").filter(has_text="Free energy")
    for topology in ["Tri2Di3", "Tri4Di6"]:
        expect(compared.get_by_role("cell", name=topology)).to_be_visible()
    expect(compared.get_by_text("shown")).to_have_count(1)
    tab.check_narrow()


@keyed_only
def test_a_pair_that_makes_no_cage_says_why(tab: Tab) -> None:
    tab.open("cages")
    build(tab, TRIALDEHYDE, "CCO")
    expect(tab.page.get_by_role("region", name="cannot be built")).to_contain_text("amine")
