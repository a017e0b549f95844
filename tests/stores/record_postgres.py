"""Records a release's PostgreSQL database for later releases to open.

.ci/postgres python tests/stores/record_postgres.py VERSION
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from record import BINARY, fill

DATABASE = os.environ["TEST_DATABASE_URL"]


def record(target: Path, scratch: Path) -> None:
    program = [BINARY, "--data-dir", str(scratch), "--database-url", DATABASE]
    rows = (f"{'C' * size}N,easy\n{'C' * size}(Cl)I,hard\n" for size in range(1, 21))
    labels = scratch / "labels.csv"
    labels.write_text("smiles,label\n" + "".join(rows))
    subprocess.run([*program, "train", "mpscore", "--id", "lab", "--data", labels], check=True)
    serve = [*program, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as service:
        assert service.stderr
        try:
            expected = fill(
                next(line for line in service.stderr if "listening" in line).split()[-1]
            )
        finally:
            service.kill()
    # The built-in models would add megabytes, and no unfinished job needs them.
    trim = "DELETE FROM model_file WHERE sha256 NOT IN (SELECT sha256 FROM model)"
    subprocess.run(["psql", DATABASE, "--command", trim], check=True)
    dump = subprocess.check_output(["pg_dump", "--no-owner", "--inserts", DATABASE])
    statements = b"\n".join(line for line in dump.split(b"\n") if not line.startswith(b"\\"))
    (target / "postgres.sql.gz").write_bytes(gzip.compress(statements))
    (target / "postgres-expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record(Path(__file__).parent / sys.argv[1], Path(folder))
