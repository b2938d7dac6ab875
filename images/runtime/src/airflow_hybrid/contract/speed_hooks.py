"""Which speed hooks there are, and which are on."""

from .settings import Json

# `local` is a scheduler that runs tasks itself, and `warm` a pod that starts before it has a task.
RUNS_TASKS = {"worker", "local", "pod", "warm"}
SCHEDULES = {"scheduler", "local"}
SERVES_API = {"api-server", "dag-processor", "triggerer"}

# Where each hook applies, in the order of installation.
HOOKS: dict[str, set[str]] = {
    "collector": RUNS_TASKS | SCHEDULES | SERVES_API,
    "pod_imports": {"pod", "warm"},
    "log_levels": RUNS_TASKS | {"dag-processor"},
    "one_api_version": SERVES_API,
    "direct": {"api-server"},
    "inline": {"api-server"},
    "xcom_reads": {"api-server"},
    "pool": {"api-server"},
    "prepared": {"api-server"},
    "pings": SCHEDULES | {"api-server"},
    "processes": {"api-server"},
    "wake": SCHEDULES,
    "pace": SCHEDULES,
    "unchanged": SCHEDULES,
    "searches": SCHEDULES,
    "turns": {"scheduler"},
    "triggers": {"triggerer"},
    "supervisor": RUNS_TASKS,
    "decoders": RUNS_TASKS | {"dag-processor"},
    "operators": RUNS_TASKS | {"dag-processor"},
    "bytecode": {"worker", "local"},
    "preload": {"worker", "local", "warm", "dag-processor"},
    "connections": {"worker"},
    "immortal": {"worker"},
    # dags/processor.py asks for this one itself.
    "rest": set(),
}
# What users may switch off. `results` was the hook for Celery's result database, and switches nothing.
CHOICES = ("all", *HOOKS, "results")


def names(config: Json, option: str) -> list[str]:
    return list(config.get("hybrid", {}).get(option, []))


def is_on(config: Json, hook: str) -> bool:
    return not {hook, "all"} & set(names(config, "speed_hooks_off"))
