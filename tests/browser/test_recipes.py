"""From formulas or crystal files to a bench sheet."""

from pathlib import Path

from driver import MARKUP, Tab, keyed_only
from playwright.sync_api import expect

NOTICE = "no safety assessment"


def poscar(first: str, second: str) -> str:
    cell = "4 0 0\n0 4 0\n0 0 4"
    return f"A cell\n1.0\n{cell}\n{first} {second}\n1 1\nDirect\n0 0 0\n0.5 0.5 0.5\n"


def cif(a: str, b: str) -> str:
    """A cubic perovskite."""
    cell = "".join(f"_cell_length_{axis} 4\n" for axis in "abc")
    cell += "".join(f"_cell_angle_{angle} 90\n" for angle in ["alpha", "beta", "gamma"])
    names = ["label", "type_symbol", "fract_x", "fract_y", "fract_z"]
    sites = [(a, "0 0 0"), (b, ".5 .5 .5"), ("O", "0 .5 .5"), ("O", ".5 0 .5"), ("O", ".5 .5 0")]
    return (
        f"data_{a}{b}\n{cell}_symmetry_space_group_name_H-M 'P 1'\nloop_\n"
        + "".join(f"_atom_site_{name}\n" for name in names)
        + "".join(f"{atom}{at} {atom} {place}\n" for at, (atom, place) in enumerate(sites))
    )


@keyed_only
def test_a_bench_sheet_weighs_from_the_stock_and_prints_alone(tab: Tab) -> None:
    page = tab.page
    tab.open("recipes")
    tab.refusals.add(422)
    tab.field("Targets, one a line").fill(f"BaTiO3\nLiCoO2\n{MARKUP}")
    tab.field("In stock").fill("BaCO3, Ba(OH)2·8H2O\nTiO2")
    tab.field("Grams of each").fill("5")
    tab.click("Find recipes")
    titanate = page.get_by_role("region", name="BaTiO3")
    for text in ["BaCO3 + TiO2 → BaTiO3 + CO2", "4.231", "1.712", "°C"]:
        expect(titanate).to_contain_text(text)
    link = titanate.get_by_role("link").first
    assert link.get_attribute("href") == f"https://doi.org/{link.inner_text()}"
    expect(page.get_by_role("region", name="LiCoO2").locator(".error")).to_be_visible()
    expect(page.get_by_text(NOTICE)).to_have_count(1)
    tab.check_narrow()

    # 21.44 mmol of the octahydrate, at 315.46 g/mol.
    titanate.get_by_role("radio", name="8H").check()
    expect(titanate.get_by_role("table")).to_contain_text("6.76")
    page.emulate_media(media="print")
    for unprinted in [
        page.get_by_role("navigation"),
        tab.field("In stock"),
        page.get_by_text("Print"),
    ]:
        expect(unprinted).to_be_hidden()
    for printed in [page.get_by_text(NOTICE), titanate.get_by_text("Weighed (g)")]:
        expect(printed).to_be_visible()
    page.emulate_media(media="screen")

    tab.field("Never use").fill("BaCO3")
    tab.click("Save as a job")
    expect(tab.rows.first).to_contain_text("Ba(OH)2·8H2O")
    assert any("6.76" in cell for cell in tab.table()[0].values())


@keyed_only
def test_a_dropped_folder_of_crystals_becomes_a_bench_sheet(tab: Tab, tmp_path: Path) -> None:
    page, folder = tab.page, tmp_path / "generated"
    (folder / "rün 2").mkdir(parents=True)
    (folder / "rün 2" / "POSCAR").write_text(poscar("He", "Ne"))
    # More than a form takes, and than the browser lists of a folder at once.
    for number in range(120):
        (folder / f"{number}.cif").write_text(cif("Sr" if number else "Ba", "Ti"))
    tab.open("compositions")
    tab.choose_tab("Shortlist")
    tab.drop_from_disk("Or take them from files", folder)
    expect(page.locator("h1")).to_contain_text("succeeded")
    expect(page.locator(".figures dd").first).to_have_text("121")
    expect(tab.rows).to_have_count(2)
    tab.click("Bench sheet")
    expect(page.get_by_role("region", name="BaTiO3")).to_contain_text("generated/0.cif")
    expect(page.get_by_role("region", name="SrTiO3")).to_contain_text("SrCO3 + TiO2")

    tab.go("Compositions")
    tab.choose_tab("Score formulas")
    tab.field("Folder").set_input_files(folder / "rün 2")
    expect(tab.rows).to_contain_text("rün 2/POSCAR")


@keyed_only
def test_a_crystal_file_is_scored(tab: Tab) -> None:
    tab.open("compositions")
    tab.drop("Or score whole files", "POSCAR", poscar("Cs", "Cl"))
    expect(tab.rows).to_contain_text("CsCl")
    expect(tab.rows).to_contain_text("synthesizable")
