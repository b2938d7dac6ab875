#!/usr/bin/python
DOCUMENTATION = """
module: keep
short_description: Write the secrets, the record or the roster
description: Where several hosts keep them, each write has a higher serial number than any before. Use it with no_log.
author: The airflow-hybrid maintainers
options:
  name: {description: Which of the three., type: str, required: true}
  content: {description: The file's data., type: dict, required: true}
  serial: {description: The least serial number. Without it the file has none., type: int}
"""

import json

from ..module_utils.host import STATE, Host, read_kept, write


def main() -> None:
    host = Host({"name": {"required": True}, "content": {"type": "dict", "required": True}, "serial": {"type": "int"}})
    name, content, least = (host.params[it] for it in ("name", "content", "serial"))
    there, serial = read_kept(name)
    if not host.check_mode and (least or there != content):
        numbered = content | ({"serial": max(least, serial + 1)} if least else {})
        # nginx serves the roster.
        write(
            STATE / f"{name}.json",
            json.dumps(numbered, indent=4, sort_keys=True),
            reader="www-data" * (name == "roster"),
        )
    host.finish(changed=there != content)


if __name__ == "__main__":
    main()
