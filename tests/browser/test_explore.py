"""Finding candidates: a system's compounds, substitutions and shortlists."""

from driver import Tab, keyed_only
from playwright.sync_api import expect


def test_a_large_system_lists_its_real_compounds_first(tab: Tab) -> None:
    tab.open("compositions")
    tab.choose_tab("Explore a system")
    tab.field("Elements").fill("Li La Zr O")
    tab.click("Explore")
    expect(tab.rows.first).to_contain_text("Li7La3Zr2O12")
    tab.check_narrow()


def test_a_substitution_shows_its_steps_and_series(tab: Tab) -> None:
    tab.open("compositions")
    tab.choose_tab("Substitute")
    for label, text in [("Compound", "BaTiO3"), ("Replace", "ba"), ("By", "Sr, Ca")]:
        tab.field(label).fill(text)
    tab.field("Steps").select_option("Halves")
    tab.click("Rank substitutions")
    half = tab.rows.filter(has_text="Sr for 50% of Ba")
    expect(half).to_contain_text("Ba0.5Sr0.5TiO3")
    expect(tab.page.get_by_role("cell", name="Ca for Ba")).to_be_visible()
    tab.check_narrow()


def test_a_shortlist_merges_duplicates_and_bars_elements(tab: Tab) -> None:
    tab.open("compositions")
    tab.choose_tab("Shortlist")
    tab.field("Candidates, one a line").fill("NaCl\nClNa\nPbTe\nHeNe")
    tab.field("With none of").fill("Pb")
    tab.check_narrow()
    tab.click("Draw up the shortlist")
    expect(tab.page.locator("h1")).to_contain_text("succeeded")
    expect(tab.rows).to_have_count(1)
    expect(tab.rows.locator("[data-title=Rank]")).to_have_text("1")
    for text in ["NaCl", "and 1 duplicate"]:
        expect(tab.rows.first).to_contain_text(text)


@keyed_only
def test_a_search_takes_the_commands_options_and_is_downloaded(tab: Tab) -> None:
    tab.open("compositions")
    tab.choose_tab("Explore a system")
    tab.field("Elements").fill("Na Cl")
    tab.more_options()
    tab.field("List every ratio with coefficients up to").fill("2")
    tab.click("Explore")
    expect(tab.rows).to_have_count(3)
    tab.click("Save as a job")
    expect(tab.page.locator("h1")).to_contain_text("succeeded")
    assert sorted(row["formula"] for row in tab.table()) == ["Na2Cl", "NaCl", "NaCl2"]
