"""PostgreSQL as a provider runs it: with TLS, or behind PgBouncer."""

import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from servers import Exited, Servers, eventually, free_port, new_database, psql, run_a_job


def sign_certificates(folder: Path) -> None:
    """Writes an authority of its own, and the certificate that it gives to localhost."""

    def sign(name: str, *more: str) -> None:
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        files = ["-keyout", f"{name}.key", "-out", f"{name}.crt", "-subj", f"/CN={name}"]
        command = ["openssl", "req", "-x509", *key, *files, *more]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    sign("authority")
    leaf = ["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"]
    sign("localhost", "-CA", "authority.crt", "-CAkey", "authority.key", *leaf)
    if os.geteuid() == 0:
        shutil.chown(folder / "localhost.key", "postgres")


def test_a_certificate_is_trusted_if_the_system_or_the_url_names_its_authority(
    servers: Servers,
) -> None:
    database, folder = new_database(), servers.folder
    sign_certificates(folder)
    psql(database, f"ALTER SYSTEM SET ssl_cert_file = '{folder}/localhost.crt'")
    psql(database, f"ALTER SYSTEM SET ssl_key_file = '{folder}/localhost.key'")
    psql(database, "ALTER SYSTEM SET ssl = on")
    psql(database, "SELECT pg_reload_conf()")
    eventually(lambda: psql(database, "SHOW ssl") == "on")

    url = database.replace("127.0.0.1", "localhost") + "?sslmode=verify-full"
    with pytest.raises(Exited, match="certificate"):
        servers.service(database_url=url)
    # The variable stands for the system's store, which a test must not change.
    run_a_job(servers.service({"SSL_CERT_FILE": f"{folder}/authority.crt"}, database_url=url))
    run_a_job(servers.service(database_url=f"{url}&sslrootcert={folder}/authority.crt"))
    sessions = """SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
                  WHERE application_name = 'synthscore' AND datname = current_database()"""
    assert psql(database, sessions) == "t"


def behind_pgbouncer(servers: Servers, mode: str) -> str:
    database, port = urlsplit(new_database()), free_port()
    (servers.folder / "users").write_text(f'"{database.username}" "{database.password}"\n')
    (servers.folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={database.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = scram-sha-256\nauth_file = users\npool_mode = {mode}\n"
    )
    # PgBouncer refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    servers.start(["pgbouncer", "pgbouncer.ini"], port, user=user)
    return database.geturl().replace(f":{database.port}/", f":{port}/")


def test_pgbouncer_works_in_its_default_session_mode(servers: Servers) -> None:
    url = behind_pgbouncer(servers, "session")
    run_a_job(servers.service(database_url=url))
    # The second process gets sessions that the first has used.
    first = servers.processes[-1]
    first.kill()
    first.wait()
    run_a_job(servers.service(database_url=url))


@pytest.mark.parametrize("mode", ["transaction", "statement"])
def test_pgbouncer_in_another_mode_is_named_at_the_start(servers: Servers, mode: str) -> None:
    with pytest.raises(Exited, match="pool_mode to session"):
        servers.service(database_url=behind_pgbouncer(servers, mode))
