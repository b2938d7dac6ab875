"""When a worker loses its broker, Celery forgets the tasks that still run. This boot step reminds it.

Otherwise it hands new tasks to busy processes, where they wait while others idle.
"""

from typing import Any

from celery import bootsteps
from celery.worker import state


class Remember(bootsteps.StartStopStep):
    requires = ("celery.worker.consumer.tasks:Tasks",)
    _timer: Any = None

    def start(self, consumer: Any) -> None:
        if not (earlier := set(state.active_requests)):
            return
        state.reserved_requests.update(earlier)
        pool = consumer.pool._pool
        pool._busy_workers.update(job._write_to.inqW_fd for job in pool._cache.values() if job._write_to)

        def leave_room() -> None:
            """The new connection does not count those tasks against its limit. Zero would mean no limit."""
            consumer.qos.value = max(1, consumer.max_prefetch_count - len(earlier & set(state.active_requests)))

        leave_room()
        consumer.qos.update()
        self._timer = consumer.timer.call_repeatedly(1, leave_room)

    def stop(self, consumer: Any) -> None:
        if self._timer:
            self._timer.cancel()

    shutdown = stop
