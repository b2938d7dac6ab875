"""What an inventory says of the archive, from which the database can be restored to a point in time."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from ..contract import Json

Groups = dict[str, list[str]]

LATEST = "latest"
TIME = re.compile(
    r"(\d{4})-?(\d\d?)-?(\d\d?)(?:T|\s+|_)(\d\d?):?(\d\d)(?::?(\d\d)(?:[.,](\d*))?)?\s*"
    r"(?:Z|UTC|GMT|(?:UTC|GMT)?([-+])(\d\d?)(?::?([0-5]\d))?)",
    re.IGNORECASE,
)


def moment(value: object) -> str:
    """In UTC. A zone is needed: -e NAME=VALUE ends at a space, and the rest of a time would be lost unseen."""
    if (word := str(value).strip()).lower() == LATEST:
        return LATEST
    if not (found := TIME.fullmatch(word)):
        raise ValueError(
            "must be latest, or a time with its zone such as 2027-01-02T10:15:00Z or 2027-01-02T11:15+01:00, "
            f'and is "{word}". After -e, a space ends the value.'
        )
    year, month, day, hour, minute, second, fraction, sign, hours, minutes = found.groups("0")
    clock = f"{hour:0>2}:{minute}:{second:0>2}.{fraction:0<6}{sign.replace('0', '+')}{hours:0>2}:{minutes:0>2}"
    try:
        return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{clock}").astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        raise ValueError(f'must be a time that exists, and is "{word}".') from None


def is_on(groups: Groups, cluster: Json) -> bool:
    return bool(groups["archive"] or cluster["archive_to_bucket"])


def hosts(groups: Groups, cluster: Json) -> list[str]:
    """Those that run pgBackRest."""
    return list(dict.fromkeys([*groups["database"], *groups["archive"]])) if is_on(groups, cluster) else []


def problems(groups: Groups, cluster: Json) -> Iterator[str]:
    if len(groups["archive"]) > 1:
        yield f"{', '.join(groups['archive'])}: the group airflow_archive takes one host. Keep one."
    if groups["archive"] and cluster["archive_to_bucket"]:
        yield "The archive has one place. Keep the group airflow_archive or airflow_archive_to_bucket, and not both."
    if is_on(groups, cluster) and cluster["database_url"]:
        yield (
            "The database of airflow_database_url is yours, and cannot be archived from here. Use its own "
            "point-in-time recovery, and remove the group airflow_archive and airflow_archive_to_bucket."
        )
    if cluster["restore_to"] and not is_on(groups, cluster):
        yield (
            "airflow_restore_to needs an archive, and the inventory has neither the group airflow_archive nor "
            "airflow_archive_to_bucket. Leave it out to restore a backup."
        )
    if cluster["archive_to_bucket"]:
        if not (bucket := cluster["backup_bucket"]):
            yield "airflow_archive_to_bucket needs a bucket. Set airflow_backup_bucket."
        elif re.search(r"//|[\x00-\x1f]", bucket["prefix"]):
            yield "The folder of airflow_backup_bucket has // or a control character, which pgBackRest cannot use."
        for name in ("backup_bucket_key_id", "backup_bucket_secret"):
            if cluster[name] and cluster[name] != cluster[name].strip():
                yield f"airflow_{name} begins or ends with a space, which pgBackRest would drop. Remove it."
