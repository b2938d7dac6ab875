"""A refused version that nobody waits for shows as an import error, and so in the UI, the status and the alerts."""

from datetime import UTC, datetime

from airflow.models.errors import ParseImportError
from airflow.utils.session import create_session
from sqlalchemy import delete

MARK = "Not released: "


def show(bundle: str, version: str, problems: list[str]) -> None:
    """With no problems, it takes back the last one."""
    with create_session() as session:
        ours = ParseImportError.bundle_name == bundle, ParseImportError.filename.startswith(MARK)
        session.execute(delete(ParseImportError).where(*ours))
        if problems:
            # The status shows the last line.
            text = "\n".join([*problems, f"The last good version still runs. {problems[0].splitlines()[0]}"])
            now = datetime.now(UTC)
            session.add(ParseImportError(bundle_name=bundle, filename=MARK + version, stacktrace=text, timestamp=now))
