"""What it means when Kubernetes does not take a pod."""

import json
import re
from enum import Enum, auto
from http import HTTPStatus

from kubernetes.client import ApiException
from kubernetes.utils import parse_quantity

PASSING = {HTTPStatus.UNAUTHORIZED, HTTPStatus.CONFLICT, HTTPStatus.GONE, HTTPStatus.TOO_MANY_REQUESTS}


class Verdict(Enum):
    EXISTS = auto()
    FULL = auto()
    """A quota has no room for it now, and would have if it were empty."""
    HELD = auto()
    """Something is away, or has to be changed."""
    REFUSED = auto()


def message(error: Exception) -> str:
    if not isinstance(error, ApiException):
        return str(error)
    try:
        return str(json.loads(error.body)["message"])
    except (TypeError, ValueError, KeyError):
        return str(error.reason)


def verdict(error: Exception) -> Verdict:
    if not isinstance(error, ApiException):
        return Verdict.REFUSED if isinstance(error, ValueError) else Verdict.HELD
    said = message(error)
    if error.status == HTTPStatus.CONFLICT and "already exists" in said:
        return Verdict.EXISTS
    if "exceeded quota" in said:
        limited = _amounts("limited", said)
        too_large = any(amount > limited.get(name, amount) for name, amount in _amounts("requested", said).items())
        return Verdict.HELD if too_large else Verdict.FULL
    passing = "status unknown for quota" in said or error.status in PASSING or not 400 <= error.status < 500
    return Verdict.HELD if passing else Verdict.REFUSED


def _amounts(part: str, said: str) -> dict[str, float]:
    found = re.search(rf"{part}: (\S+)", said)
    pairs = re.findall(r"([^,=]+)=([\d.]+(?:e\d+|[KMGTPE]i|[numkMGTPE])?)", found[1] if found else "")
    return {name: float(parse_quantity(amount)) for name, amount in pairs}
