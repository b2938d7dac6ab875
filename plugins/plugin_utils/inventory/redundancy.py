"""How many hosts the control, database and broker groups may have, and what more than one means."""

from collections.abc import Iterator

FEWEST = 3
MOST_DATABASE_HOSTS = 7


def control_hosts(listed: list[str], leaving: list[str]) -> dict[str, list[str]]:
    """Two gateways could not outvote each other, so of two hosts only the first has one."""
    staying = [host for host in listed if host not in leaving]
    gateways = staying if len(staying) >= FEWEST else listed[:1]
    return {"control": gateways, "peers": [host for host in listed if host not in gateways]}


def majority(count: int) -> int:
    return count // 2 + 1


def problems(groups: dict[str, list[str]], engine: str) -> Iterator[str]:
    database, broker = groups["database"], groups["broker"]
    if database[1:] and (len(database) % 2 == 0 or len(database) > MOST_DATABASE_HOSTS):
        yield (
            f"{', '.join(database)}: the group airflow_database takes one host, or 3, 5 or 7. A majority of them "
            "chooses the leader, and an even number can split into halves that both must stop."
        )
    if broker[1:] and engine == "rabbitmq":
        yield (
            f"{', '.join(broker)}: with RabbitMQ the group airflow_broker takes one host, because it does not show "
            "which tasks a failover has lost. Keep one, use Redis, or name your own cluster in airflow_broker_url."
        )
    elif broker[1:] and not database[1:]:
        yield (
            f"{', '.join(broker)}: the database's leader decides where Redis runs, so several broker hosts need three "
            "hosts in airflow_database. Add those, or keep one broker host."
        )
