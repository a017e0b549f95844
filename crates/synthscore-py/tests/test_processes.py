"""Ctrl-C, other threads, and forks."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable

import pytest

import synthscore

TRIALDEHYDE = "O=Cc1ccc(-c2cc(-c3ccc(C=O)cc3)cc(-c3ccc(C=O)cc3)c2)cc1"
DIAMINES = [f"N{'C' * length}N" for length in range(2, 60)]


# Each would run for minutes. The signal comes from a Python thread, which needs the GIL to send it.
@pytest.mark.parametrize(
    "work",
    [
        lambda: synthscore.score_compositions(["LiMn2O4"] * 10**6, include=["ehull", "recipe"]),
        lambda: synthscore.build_cage(
            TRIALDEHYDE, DIAMINES[9], topology="Tri8Di12", effort="paper"
        ),
        lambda: synthscore.screen([TRIALDEHYDE, *DIAMINES], cages={"effort": "paper"}),
    ],
    ids=["scoring", "cage", "screening"],
)
def test_ctrl_c_stops_the_work(work: Callable[[], object]) -> None:
    synthscore.score_smiles("C")
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    started = time.process_time()
    with pytest.raises(KeyboardInterrupt):
        work()
    # Python would raise it after the work too.
    assert time.process_time() - started < 10
    assert len(synthscore.score_smiles(DIAMINES)) == len(DIAMINES)


def everything(_: object) -> list[object]:
    return [
        synthscore.score_smiles(DIAMINES),
        synthscore.score_compositions("BaTiO3", include=["ehull", "recipe"]),
        synthscore.recipe("BaTiO3"),
        synthscore.screen([TRIALDEHYDE, *DIAMINES[:5]]),
    ]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gives_its_parents_answers() -> None:
    expected = everything(None)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(everything, range(2)).get(timeout=60) == [expected] * 2
