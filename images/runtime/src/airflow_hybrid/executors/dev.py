"""In dev.yml, a task that asks for a pod or for a worker runs in the scheduler's container."""

from airflow.executors.local_executor import LocalExecutor


class _OnDemand(LocalExecutor):
    def start(self) -> None:
        # Otherwise it forks all its processes at once.
        self.is_mp_using_fork = False
        super().start()


class KubernetesExecutor(_OnDemand):
    pass


class CeleryExecutor(_OnDemand):
    pass
