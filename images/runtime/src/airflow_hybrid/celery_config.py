"""Celery's configuration for the scheduler and the workers. This is `celery_config_options`."""

import io
import pickle
from typing import Any, NoReturn

from airflow.providers.celery.executors.default_celery import DEFAULT_CELERY_CONFIG
from celery import signals
from celery.backends.database.models import Task

CONFIG = dict(DEFAULT_CELERY_CONFIG)


@signals.celeryd_init.connect
def _follow_roster(instance: Any, **_: object) -> None:
    from .worker import install

    install(instance.app)


class _DataOnly(pickle.Unpickler):
    def find_class(self, module_name: str, global_name: str, /) -> NoReturn:
        raise pickle.UnpicklingError(f"{module_name}.{global_name} is not plain data")


class ResultPickler:
    """Celery pickles results, and tasks can write to that table. Loading one must not run code in the scheduler."""

    dumps = staticmethod(pickle.dumps)

    @staticmethod
    def loads(data: bytes) -> object:
        try:
            return _DataOnly(io.BytesIO(data)).load()
        except (pickle.UnpicklingError, EOFError):
            return None


Task.__table__.c.result.type.pickler = ResultPickler
