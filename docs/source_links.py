"""A hook for MkDocs. A link to a source file works in the repository, and the built site does not hold that file.

So the site gives the file's path in the link's place, and a strict build fails if there is no such file.
"""

import logging
import re
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
LINK = re.compile(r"\[([^\]]+)\]\(\.\./([^)#]+)(?:#[^)]*)?\)")


def on_page_markdown(markdown: str, *, page: object, **_: object) -> str:
    def as_path(link: re.Match[str]) -> str:
        text, path = link.groups()
        if not (CHECKOUT / path).exists():
            logging.getLogger("mkdocs.hooks").warning("%s links to %s, which is not in the repository.", page, path)
        return f"`{path}`" if path.endswith(text.strip("`")) else f"{text} (`{path}`)"

    return LINK.sub(as_path, markdown)
