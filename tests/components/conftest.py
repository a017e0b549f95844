"""Starts the service, and the programs around it, on free loopback ports."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from servers import Servers


@pytest.fixture
def servers() -> Iterator[Servers]:
    # Not pytest's own folder, which a server that gives up root could not enter.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        started = Servers(Path(folder))
        yield started
        started.stop()
