#!/usr/bin/python
DOCUMENTATION = """
module: reach
short_description: Fail unless this host can reach what the plan gives it
description: Needs nothing on the host but Python, and changes nothing.
author: The airflow-hybrid maintainers
options:
  doors: {description: Each HOST:PORT by the variable that names it., type: dict, required: true}
  paths: {description: The variable that names each folder or device., type: dict, required: true}
  index: {description: A package index to log in at. Takes url and proxy and no_proxy and ca., type: dict}
"""

import os
import socket
import ssl
import urllib.request
from base64 import b64encode
from collections.abc import Iterator
from http import HTTPStatus
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit

from ..module_utils.host import Host, Json


def closed(doors: Json) -> Iterator[str]:
    for variable, door in doors.items():
        name, _, port = door.rpartition(":")
        try:
            socket.create_connection((name.strip("[]"), int(port)), timeout=10).close()
        except (OSError, ValueError) as error:
            yield f"This host cannot reach {door}, of {variable}: {error}."


def refusals(index: Json) -> Iterator[str]:
    """The index may well lack the package that is asked for."""
    parts = urlsplit(index["url"])
    login, _, place = parts.netloc.rpartition("@")
    headers = {"Authorization": f"Basic {b64encode(unquote(login).encode()).decode()}"} if login else {}
    os.environ["no_proxy"] = ",".join(index["no_proxy"])
    proxies = urllib.request.ProxyHandler({scheme: index["proxy"] for scheme in ("http", "https") if index["proxy"]})
    try:
        trust = urllib.request.HTTPSHandler(context=ssl.create_default_context(cadata=index["ca"]))
        request = urllib.request.Request(f"{parts.scheme}://{place}{parts.path.rstrip('/')}/uv/", headers=headers)
        urllib.request.build_opener(proxies, trust).open(request, timeout=20).close()
    except OSError as error:
        if not (isinstance(error, HTTPError) and error.code == HTTPStatus.NOT_FOUND):
            yield (
                f"This host cannot use airflow_package_index: {error}. Check its login, airflow_package_ca_file, "
                "airflow_package_proxy and airflow_package_no_proxy."
            )


def main() -> None:
    needed = {"type": "dict", "required": True}
    index = {"url": {"no_log": True}, "proxy": {"no_log": True}, "no_proxy": {"type": "list"}, "ca": {}}
    host = Host({"doors": needed, "paths": needed, "index": {"type": "dict", "options": index}})
    problems = [*closed(host.params["doors"]), *(refusals(host.params["index"]) if host.params["index"] else ())]
    problems += [
        f"This host has no {it}, of {name}." for it, name in host.params["paths"].items() if not os.path.exists(it)
    ]
    if problems:
        host.fail("\n".join([*problems, "Nothing was changed."]))
    host.finish(changed=False)


if __name__ == "__main__":
    main()
