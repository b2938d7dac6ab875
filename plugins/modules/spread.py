#!/usr/bin/python
DOCUMENTATION = """
module: spread
short_description: Give this gateway's registry the images that the others have, and its Docker the release's
description: Each image keeps its digest. Of two with one tag, that of the earlier source is taken.
author: The airflow-hybrid maintainers
options:
  registry: {description: This host's., type: str, required: true}
  tags: {description: Those to have. Their repository is ignored., type: list, elements: str, required: true}
  image: {description: The release's., type: str, required: true}
  sources: {description: The gateways' registries. That of the host which baked is first., type: list, elements: str}
  logins: {description: Registry logins., type: list, elements: dict, default: []}
"""

import json
import tempfile
from pathlib import Path

from ..module_utils.docker import LOGINS, Docker, basic
from ..module_utils.host import Host
from ..module_utils.registry import Registry


def main() -> None:
    text, texts = {"required": True}, {"type": "list", "elements": "str", "required": True}
    host = Host({"registry": text, "tags": texts, "image": text, "sources": texts, "logins": LOGINS})
    own, logins = (
        host.params["registry"],
        [it for it in host.params["logins"] if it["registry"] in host.params["sources"]],
    )
    if host.check_mode:
        host.finish(changed=False)
    held = {login["registry"]: Registry(login).digests() for login in logins}
    copies = []
    for tag in dict.fromkeys(tag.rpartition(":")[2] for tag in host.params["tags"]):
        source = next((registry for registry, digests in held.items() if tag in digests), None)
        if source and held[source][tag] != held[own].get(tag):
            copies.append((f"docker://{source}/airflow@{held[source][tag]}", f"docker://{own}/airflow:{tag}"))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "auth.json")
        file.write_text(json.dumps({"auths": {login["registry"]: {"auth": basic(login)} for login in logins}}))
        for copy in copies:
            host.run(
                "skopeo", "copy", "--all", "--quiet", f"--authfile={file}", *copy, environ_update={"no_proxy": "*"}
            )
    host.finish(changed=Docker(host).pull(host.params["image"]) or bool(copies))


if __name__ == "__main__":
    main()
