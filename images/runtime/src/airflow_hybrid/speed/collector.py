"""Python's garbage collector walks all of Airflow's modules again and again while they are imported."""

import atexit
import gc
import os

# Python's own is 2,000 new objects, which importing Airflow passes hundreds of times.
THRESHOLD = 50_000


def install(component: str) -> None:
    usual = gc.get_threshold()

    def in_a_fork() -> None:
        """Users' code runs here, and its garbage is collected as ever."""
        gc.freeze()
        gc.set_threshold(*usual)

    # A pod's supervisor makes little but modules.
    gc.set_threshold(10 * THRESHOLD if component == "pod" else THRESHOLD)
    os.register_at_fork(after_in_child=in_a_fork)
    atexit.register(gc.freeze)
