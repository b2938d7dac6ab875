"""End a hold, with no need for the database's schema to be this image's."""

from .. import database
from ..settings import Json
from . import hold


def run() -> Json:
    with database.metadata() as connection:
        hold.resume(connection)
    return {}
