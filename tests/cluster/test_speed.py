"""What the speed hooks do only with a real database."""

import psycopg

from tests.support import hosts


def test_only_lookups_by_id_are_prepared(airflow, secrets, ca_file):
    airflow.run("hybrid_routing")
    login = {"user": "airflow", "password": secrets["passwords"]["database"], "sslrootcert": ca_file}
    # Each open transaction holds another of PgBouncer's connections.
    links = [psycopg.connect(host=hosts.DATABASE_ADDRESS, port=6432, sslmode="verify-full", **login) for _ in range(5)]
    prepared = {it for link in links for (it,) in link.execute("SELECT statement FROM pg_prepared_statements")}
    for link in links:
        link.close()
    assert any(it.startswith("UPDATE task_instance") and "/* airflow 3." in it for it in prepared)
    assert not any(it.startswith("DELETE") for it in prepared)
