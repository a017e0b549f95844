"""From a pool of molecules to a screening by the lab's own model."""

from driver import MARKUP, TRIALDEHYDE, Tab, diamines, keyed_only
from playwright.sync_api import expect


def answer(tab: Tab, key: str, then: str) -> str:
    """Presses a key, waits for the new count, and gives the molecule that was on the screen."""
    question = tab.field("Question")
    smiles = question.locator(".caption").inner_text()
    tab.page.keyboard.press(key)
    expect(question).to_contain_text(then)
    expect(question).not_to_have_attribute("aria-busy", "true")
    return smiles


def start(tab: Tab, name: str) -> None:
    tab.field("Your name").fill(name)
    tab.click("Start labelling")
    expect(tab.field("Question").get_by_role("img")).to_be_visible()


def test_two_people_label_a_pool_from_the_keyboard(tab: Tab) -> None:
    page = tab.page
    tab.open("labelling")
    tab.drop("Add a pool", f"{MARKUP}.csv", f"smiles\nNCCN\nC(N)CN\nCCO\nNCCCN\n{MARKUP}\n")
    pools = page.get_by_role("region", name="Pools")
    expect(pools).to_contain_text(f"“{MARKUP}.csv” has 3 molecules.")
    expect(pools).to_contain_text("1 duplicate merged, 1 row left out.")

    start(tab, MARKUP)
    expect(page.get_by_text("Can you make 1 g of this compound in under 5 steps?")).to_be_visible()
    tab.check_narrow()
    first = answer(tab, "n", "1 of 3 answered")
    answer(tab, "z", "0 of 3 answered")
    assert tab.service.call("/v1/labels")["labels"] == []
    assert answer(tab, "y", "1 of 3 answered") == first
    second = answer(tab, "N", "2 of 3 answered")
    third = answer(tab, "u", "You have answered every molecule")
    given = {first: "yes", second: "no", third: "unsure"}
    assert set(given) == {"NCCN", "CCO", "NCCCN"}

    # The keys of a name are not answers.
    tab.field("Your name").fill("")
    tab.field("Your name").press_sequentially("Yun Zu")
    start(tab, "Yun Zu")
    for done in (1, 2, 3):
        answer(tab, "y", f"{done} of 3 answered")
    labels = page.get_by_role("region", name="Labels")
    pair = labels.get_by_role("row", name=f"{MARKUP} and Yun Zu")
    expect(pair.get_by_role("cell").nth(2)).to_have_text("50%")
    saved = tab.table()
    assert {row["smiles"]: row["answer"] for row in saved if row["labeller"] == MARKUP} == given

    page.once("dialog", lambda dialog: dialog.accept())
    tab.click("Delete")
    expect(pools).to_contain_text("There is no pool yet.")
    assert len(tab.service.call("/v1/labels")["labels"]) == 6


def test_an_answer_that_was_not_stored_is_asked_again(tab: Tab) -> None:
    job = tab.service.call("/v1/jobs/screening", {"precursors": ["NCCN", TRIALDEHYDE, "CCO"]})
    tab.open(f"jobs/{job['id']}")
    tab.click("Label these molecules")
    expect(tab.field("Pool")).to_contain_text("(2)")
    start(tab, "Ada")
    tab.refusals.add(502)
    tab.page.route("**/v1/labels", lambda route: route.fulfill(status=502), times=1)
    lost = answer(tab, "y", "The service answered 502.")
    assert answer(tab, "y", "1 of 2 answered") == lost


def test_the_labs_model_is_trained_and_then_screens(tab: Tab) -> None:
    page = tab.page
    # This lab finds fluorine easy and all else hard, which no built-in model does.
    molecules = diamines(256)
    for smiles in molecules[::2]:
        said = "yes" if "F" in smiles else "no"
        tab.service.call("/v1/labels", {"labeller": "Ada", "smiles": smiles, "answer": said})
    rows = "".join(f"{smiles},{int('F' in smiles)}\n" for smiles in molecules[1::2])
    tab.open("models")
    expect(page.locator("main")).to_contain_text("74 yes and 54 no, from 1 labeller")
    tab.drop("A file to learn from", "more.csv", f"smiles,easy\n{rows}")
    tab.click("Train")
    expect(page.locator("main")).to_contain_text("our-lab is ready")
    expect(page.locator("main")).to_contain_text("128 stored labels and 128 uploaded rows")
    expect(page.locator("th")).to_contain_text(["our-lab", "mpscore-general"])
    cells = page.get_by_role("row", name="average precision").get_by_role("cell")
    ours, default = map(float, cells.all_inner_texts()[1:3])
    assert ours > 0.95 > default
    expect(page.get_by_role("img", name="Precision against recall")).to_be_visible()
    tab.check_narrow()

    tab.go("Screening")
    tab.drop("Amines and aldehydes", "new.smi", "\n".join([*diamines(260)[256:], TRIALDEHYDE]))
    tab.field("Model").select_option("our-lab")
    tab.click("Screen")
    expect(page.locator("main")).to_contain_text("scored by our-lab")
    expect(tab.rows.first).to_contain_text("C(F)")


@keyed_only
def test_a_pool_is_widened(tab: Tab) -> None:
    tab.open("labelling")
    tab.page.get_by_label("Widen a new pool").check()
    tab.drop("Add a pool", "one.smi", "NCCN\n")
    expect(tab.page.get_by_role("region", name="Pools")).to_contain_text("Widening added 7.")


@keyed_only
def test_a_model_is_measured_on_a_labelled_file(tab: Tab) -> None:
    tab.open("models")
    card = tab.page.get_by_role("region", name="Measure a model")
    rows = "formula,made\nNaCl,1\nMgO,1\nNaCl7,0\nHeNe,0\n"
    tab.drop("Labelled rows that it has not seen", "tried.csv", rows)
    card.get_by_label("Model").select_option("synthnn-plus")
    tab.click("Measure")
    expect(card.locator("th")).to_contain_text(["synthnn-plus", "charge balance"])
    expect(card.get_by_role("row", name="recall").get_by_role("cell").nth(1)).to_have_text("1.00")
    tab.check_narrow()
