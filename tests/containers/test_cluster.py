"""compose.cluster.yaml, with two replicas and two workers, under failure."""

import subprocess
import time
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from support import (
    TRIALDEHYDE,
    Api,
    Project,
    build_image,
    eventually,
    inspect,
    logs,
    run,
    screening,
)

TAKE_OVER_SECONDS = 15
DIAMINES = 6000
SCREENING = screening(DIAMINES)


class Cluster(unittest.TestCase):
    project: ClassVar[Project]
    replicas: ClassVar[list[Api]]
    workers: ClassVar[list[str]]
    database: ClassVar[str]
    undisturbed: ClassVar[tuple[Any, list[Any]]]

    @classmethod
    def setUpClass(cls) -> None:
        build_image()
        cls.project = Project("compose.cluster.yaml", SYNTHSCORE_WORKERS="2")
        cls.addClassCleanup(cls.project.remove)
        cls.project.start()
        cls.replicas = cls.project.replicas()
        cls.workers = cls.project.containers("worker")
        [cls.database] = cls.project.containers("db")
        assert len(cls.replicas) == len(cls.workers) == 2
        cls.undisturbed = cls.replicas[1].outcome(cls.replicas[0].submit("screening", SCREENING))

    def setUp(self) -> None:
        run("docker", "start", *self.workers)
        self.wait_for_workers(2)

    def psql(self) -> list[str]:
        return [
            "docker",
            "exec",
            "--interactive",
            self.database,
            "psql",
            "-qAtU",
            "synthscore",
        ]

    def query(self, statement: str) -> list[str]:
        return run(*self.psql(), "--command", statement).split()

    def wait_for_workers(self, count: int) -> None:
        alive = """SELECT id FROM apalis.workers
                   WHERE worker_type = 'scoring' AND last_seen > now() - interval '2 seconds'"""
        eventually(lambda: len(self.query(alive)) == count)

    @contextmanager
    def workers_held_mid_commit(self) -> Iterator[tuple[list[str], str]]:
        """Gives new jobs, and a worker that has locked one of them and cannot yet commit.

        That is the worst moment for it to fail, since the other worker waits on its lock.
        """
        with subprocess.Popen(
            self.psql(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as session:
            assert session.stdin and session.stdout
            print("BEGIN; LOCK job_step IN EXCLUSIVE MODE; SELECT 1;", file=session.stdin)
            session.stdin.flush()
            self.assertEqual(session.stdout.readline(), "1\n")
            jobs = [replica.submit("screening", SCREENING) for replica in self.replicas]
            waiting = "SELECT client_addr FROM pg_stat_activity WHERE wait_event = 'relation'"
            address = eventually(lambda: self.query(waiting))[0]
            yield (
                jobs,
                next(worker for worker in self.workers if address_of(worker) == address),
            )

    def assert_taken_over(self, failed_at: float, how: str) -> None:
        """Every task that any worker held has been run to its end in time."""
        unfinished = "SELECT id FROM apalis.jobs WHERE status != 'Done'"
        held = set(self.query(f"{unfinished} AND lock_by IS NOT NULL"))
        self.assertTrue(held)
        eventually(lambda: held.isdisjoint(self.query(unfinished)))
        seconds = time.monotonic() - failed_at
        print(f"\nthe tasks of a worker that was {how} were done after {seconds:.1f} s")
        self.assertLess(seconds, TAKE_OVER_SECONDS)

    def assert_each_result_once(self, jobs: list[str]) -> None:
        for job, replica in zip(jobs, reversed(self.replicas), strict=True):
            self.assertTrue(replica.outcome(job) == self.undisturbed)
            progress = replica.json(f"/v1/jobs/{job}")["progress"]
            self.assertEqual(progress["done"], DIAMINES + 1)

    def assert_works_alone(self, worker: str) -> None:
        run("docker", "stop", *(other for other in self.workers if other != worker))
        self.assert_each_result_once([api.submit("screening", SCREENING) for api in self.replicas])

    def test_a_screening_with_cages_finishes_and_no_secret_is_logged(self) -> None:
        self.assertEqual([row["rank"] for row in self.undisturbed[1]], list(range(1, DIAMINES + 1)))
        first, second = self.replicas
        cages = {"effort": "fast", "topology": "Tri2Di3"}
        job = first.submit("screening", {"precursors": [TRIALDEHYDE, "NCCCCN"], "cages": cages})
        [row] = second.outcome(job)[1]
        self.assertIn(b"M  END", first.request(row["cage"]["structure"])[1])

        self.assertEqual(first.key, second.key)
        for container in self.workers + self.project.containers("api"):
            self.assertNotIn(first.key, logs(container))
            self.assertNotIn(self.project.password, logs(container))

    def test_a_killed_workers_tasks_are_taken_over(self) -> None:
        with self.workers_held_mid_commit() as (jobs, worker):
            failed_at = time.monotonic()
            run("docker", "kill", worker)
        self.assert_taken_over(failed_at, "killed")
        self.assert_each_result_once(jobs)

    def test_a_worker_is_cut_off_and_reconnected(self) -> None:
        network = f"{self.project.name}_default"
        with self.workers_held_mid_commit() as (jobs, worker):
            failed_at = time.monotonic()
            run("docker", "network", "disconnect", network, worker)
        try:
            self.assert_taken_over(failed_at, "cut off")
        finally:
            run("docker", "network", "connect", network, worker)
        self.assert_works_alone(worker)
        self.assert_each_result_once(jobs)
        self.assertEqual(inspect(worker)["RestartCount"], 0)

    def test_the_database_crashes_and_restarts(self) -> None:
        with self.workers_held_mid_commit() as (jobs, _):
            run("docker", "kill", self.database)
        try:
            api = self.replicas[0]
            self.assertEqual(api.request("/readyz")[0], 503)
            self.assertEqual(api.request("/v1/jobs/screening", SCREENING)[0], 503)
            self.assertEqual(api.request("/healthz")[0], 200)
            self.assertTrue(api.json("/v1/score/smiles", {"smiles": "NCCN"})["easy"])
        finally:
            run("docker", "start", self.database)
        eventually(lambda: all(api.request("/readyz")[0] == 200 for api in self.replicas))
        self.assert_each_result_once(jobs)
        self.wait_for_workers(2)
        for container in self.workers + self.project.containers("api"):
            self.assertEqual(inspect(container)["RestartCount"], 0)

    def test_workers_scale(self) -> None:
        for count in (3, 2):
            self.project.compose("up", "--detach", "--no-recreate", f"--scale=worker={count}")
            self.wait_for_workers(count)


def address_of(container: str) -> str:
    [network] = inspect(container)["NetworkSettings"]["Networks"].values()
    return str(network["IPAddress"])
