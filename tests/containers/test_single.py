"""One container on SQLite: the documented steps, the image, and compose.yaml."""

import json
import subprocess
import unittest

from support import (
    BASE_IMAGES,
    BUILD_ARGUMENTS,
    IMAGE,
    REPOSITORY,
    Api,
    Project,
    build_image,
    inspect,
    logs,
    run,
    screening,
    wait_until_healthy,
)

# The documented steps give this name to an image, a container and a volume.
NAME = "synthscore"


def setUpModule() -> None:
    build_image()


class Single(unittest.TestCase):
    def test_the_documented_steps_work_as_typed(self) -> None:
        for kind in ("image", "volume", "container"):
            found = subprocess.run(
                ["docker", kind, "inspect", NAME], capture_output=True, check=False
            )
            self.assertNotEqual(found.returncode, 0, f"this test would replace your {kind} {NAME}")
            self.addCleanup(run, "docker", kind, "rm", "--force", NAME)
        page = (REPOSITORY / "docs/service.md").read_text().split("## Docker\n")[1]
        steps = page.split("```sh\n")[1].split("```")[0]
        steps = steps.replace("docker build", " ".join(["docker build", *BUILD_ARGUMENTS]))

        output = run("bash", "-euc", steps).splitlines()
        score, job, listed = (json.loads(line) for line in output if line.startswith("{"))
        self.assertTrue(score["easy"])
        self.assertEqual([found["id"] for found in listed["jobs"]], [job["id"]])
        api = Api("127.0.0.1:8080", run("docker", "exec", NAME, "synthscore", "key"))
        self.assertEqual(len(api.outcome(job["id"])[1]), 2)
        self.assertEqual(Api(api.address, "wrong").request("/v1/jobs")[0], 401)

        wait_until_healthy(NAME)
        self.assertEqual(run("docker", "exec", NAME, "stat", "--format=%u", "/proc/1"), "10001")
        run("docker", "stop", NAME)
        self.assertEqual(inspect(NAME)["State"]["ExitCode"], 0)
        messages = [json.loads(line)["message"] for line in logs(NAME).splitlines()]
        self.assertEqual(messages.count("stopped"), 2)
        self.assertNotIn(api.key, logs(NAME))

    def test_the_image_adds_little_to_its_base(self) -> None:
        added = inspect(IMAGE)["Size"] - inspect(BASE_IMAGES["RUNTIME_IMAGE"])["Size"]
        print(f"\nthe image adds {added / 1e6:.0f} MB to its base")
        self.assertLess(added, 100e6)

    def test_compose_finishes_a_screening_and_keeps_it_across_containers(self) -> None:
        project = Project("compose.yaml")
        self.addCleanup(project.remove)
        project.start()
        [api] = project.replicas()
        job = api.submit("screening", screening(100))
        outcome = api.outcome(job)
        self.assertEqual([row["rank"] for row in outcome[1]], list(range(1, 101)))

        project.compose("down")
        project.compose("up", "--detach")
        self.assertEqual(project.replicas(), [api])
        self.assertEqual(api.outcome(job), outcome)
