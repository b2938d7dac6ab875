"""A short name for some data, which changes with it. Records and tags hold these, so the method is fixed."""

import hashlib
import json


def fingerprint(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]
