"""End a hold, with no need for the database's schema to be this image's."""

from ..contract.settings import Json
from ..db import database
from . import hold


def run() -> Json:
    with database.metadata() as connection:
        hold.resume(connection)
    return {}
