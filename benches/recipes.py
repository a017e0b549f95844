"""Recipes, beside pymatgen balancing one reaction whose precursors it is told."""

import json

import pandas as pd
from measure import command, cost_of, median, report, scaled, serving
from pymatgen.analysis.reaction_calculator import Reaction
from pymatgen.core import Composition
from samples import DATA, scratch


def balance_by_pymatgen(reaction: str) -> float:
    """The grams of the precursors, from a reaction's formulas without their coefficients."""
    left, right = (
        [Composition(term.split()[-1]) for term in side.split(" + ")]
        for side in reaction.split(" → ")
    )
    balanced = Reaction(left, right)
    return float(sum(-balanced.get_coeff(own) * own.weight for own in left))


def recipes() -> None:
    """Published targets, of which most are doped oxides."""
    published = pd.read_csv(DATA / "recipes/recipes.csv", keep_default_na=False)
    targets = list(published.target.drop_duplicates().sample(scaled(10_000), random_state=0))
    table, few = scratch("targets.csv"), targets[: scaled(2_000)]
    pd.DataFrame({"formula": targets}).to_csv(table, index=False)

    with serving() as service:
        batch = json.dumps({"formulas": few[:200], "include": ["recipe"]}).encode()
        rows = json.loads(service.call("/v1/score/composition/batch", batch))["results"]
        made = [row for row in rows if "recipe" in row]
        reactions = [row["recipe"]["reaction"] for row in made]
        peer = cost_of(lambda: [balance_by_pymatgen(one) for one in reactions]).cpu / len(made)
        bodies = [{"formula": made[at % len(made)]["input"]} for at in range(len(few))]
        requests = median(lambda: service.post_all("/v1/recipe", bodies))
        job = median(
            lambda: service.cost(
                lambda: service.finish(service.submit("compositions", table, include=["recipe"]))
            )
        )
    from_table = median(lambda: command("recipe", table, "--top-k", "1"))
    for work, count, cost in [
        ("Five recipes a target, one request each", len(bodies), requests),
        ("A score and the best recipe, job", len(targets), job),
        ("The best recipe, command", len(targets), from_table),
    ]:
        report(work, count, cost, f"{peer * count / cost.cpu:.1f}× pymatgen balancing one reaction")
    report("One target, command, with start-up", 1, median(lambda: command("recipe", "BaTiO3")))


if __name__ == "__main__":
    recipes()
