"""The surrogate, a goal's planning and the weigh-out, on the paper's precursors."""

import json

from measure import command, report, scaled, serving
from samples import AMINE, PRECURSORS, table


def goal() -> None:
    amines = list(PRECURSORS.smiles[PRECURSORS.role == AMINE])
    aldehydes = list(PRECURSORS.smiles[PRECURSORS.role != AMINE])
    file = table("precursors.csv", "smiles", amines[: scaled(len(amines))] + aldehydes)
    with serving() as service:
        jobs: list[str] = []

        def screen(**options: object) -> None:
            jobs.append(service.finish(service.submit("screening", file, **options)))

        cost = service.cost(lambda: screen(select={"top_percent": 100}))
        pairs = json.loads(service.call(jobs[-1]))["summary"]["pairs"]
        report("Job that predicts and stores every pair", pairs, cost)

        one = {"count": 1, "max_cavity": 6, "max_builds": 1}
        cost = service.cost(lambda: screen(goal=one, cages={"effort": "fast"}))
        report("Job that ranks every pair for a goal, and builds one small cage", pairs, cost)

        screen(select={"top_percent": 1})
        selected = json.loads(service.call(jobs[-1]))["summary"]["selected"]
        cost = service.cost(lambda: service.call(f"{jobs[-1]}/weigh-out?format=csv"))
        report("Weigh-out of the easiest 1%, as CSV", selected, cost)
    report(
        "`screen`, predicting every pair", pairs, command("screen", file, "--top-percent", "100")
    )


if __name__ == "__main__":
    goal()
