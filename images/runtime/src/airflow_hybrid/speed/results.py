"""Celery keeps database connections only in a forked process, so the scheduler would open one in each loop."""


def install(_: str) -> None:
    from celery.backends import database

    class Pooled(database.SessionManager):
        def __init__(self) -> None:
            super().__init__()
            self.forked = True

    database.SessionManager = Pooled
