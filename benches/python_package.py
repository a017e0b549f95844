"""The Python package, beside the batch endpoint. It must be installed: `pip install .`"""

import json
from collections.abc import Callable
from functools import partial

from measure import Cost, cost_of, median, report, scaled, serving
from samples import inputs

import synthscore


def by_endpoint(path: str, key: str, items: list[str]) -> Cost:
    """The service's CPU time, and the client's for writing the request and parsing the answer."""
    with serving() as service:

        def post() -> object:
            return json.loads(service.call(path, json.dumps({key: items}).encode()))

        def measure() -> Cost:
            client: list[Cost] = []
            served = service.cost(lambda: client.append(cost_of(post)))
            return Cost(served.wall, served.cpu + client[0].cpu)

        return median(measure)


def one_at_a_time(score: Callable[[str], object], items: list[str]) -> object:
    return [score(item) for item in items]


def python_package() -> None:
    synthscore.score_compositions("KCl")
    for kind, path, key, count in [
        ("compositions", "composition", "formulas", 100_000),
        ("smiles", "smiles", "smiles", 20_000),
    ]:
        score, items = getattr(synthscore, f"score_{kind}"), inputs(kind, scaled(count))
        ours = median(partial(cost_of, partial(score, items)))
        theirs = by_endpoint(f"/v1/score/{path}/batch", key, items)
        versus = f"{theirs.cpu / ours.cpu:.1f}× the batch endpoint and `json.loads`"
        report(f"Python, `{score.__name__}`", len(items), ours, versus)
        few = items[:2000]
        alone = median(partial(cost_of, partial(one_at_a_time, score, few)))
        report(f"Python, `{score.__name__}`, one at a time", len(few), alone)


if __name__ == "__main__":
    python_package()
