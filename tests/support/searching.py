"""Looking for secrets in any spelling."""

import json
from urllib.parse import quote

ON_A_POD = {"log-writer"}
ON_A_WORKER = {"log-writer", "broker"}


def spellings(secret):
    return {
        secret,
        quote(secret, safe=""),
        json.dumps(secret)[1:-1],
        repr(secret)[1:-1],
        secret.replace("'", "''"),
        secret.replace('"', '""'),
    }


def found_in(text, everything):
    return {name for name, secret in everything.items() if any(form in text for form in spellings(secret))}
