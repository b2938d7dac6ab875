"""How a queue is declared, by the scheduler and by a worker alike."""

from typing import Any

from ..contract import timeouts


def patient(queue: Any) -> Any:
    """RabbitMQ takes a task back after half an hour, unless whoever first declares its queue asks for longer."""
    queue.queue_arguments = {"x-consumer-timeout": 1000 * timeouts.LONGEST_POSSIBLE_TASK}
    return queue
