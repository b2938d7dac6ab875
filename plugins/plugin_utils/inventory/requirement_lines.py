"""The lines of a requirements file, or of a variable that holds some."""

import re

from . import parsers

ADDRESS = re.compile(r"[a-z][a-z0-9+]*://\S+")
ARCHIVE = re.compile(r"[^@]*\.(whl|tar\.gz|zip)")


def lines(value: object) -> list[str]:
    """The parser of a variable: a list of lines, or the text of a requirements file."""
    if not isinstance(value, list | str):
        raise ValueError(f"must be a list, and is {parsers.kind(value)}.")
    items = [value] if isinstance(value, str) else [it for it in value if it is not None]
    text = "\n".join(parsers.within("has an item that", parsers.text, item) for item in items)
    found = sorted({line for _, line in logical(text)})
    for line in found:
        if not (line.startswith(("-", ".", "/")) or "${" in line or ADDRESS.match(line) or ARCHIVE.fullmatch(line)):
            parsers.within("has an item that", parsers.requirement, line.partition(" --hash")[0])
    return found


def logical(text: str) -> list[tuple[int, str]]:
    """Each line that says something, with its number. A backslash joins the next to it."""
    found, begun, first = [], "", 0
    for number, typed in enumerate([*text.removeprefix("\ufeff").splitlines(), ""], 1):
        first = first if begun else number
        line = begun + re.sub(r"(^|\s)#.*", "", typed).rstrip()
        begun = line[:-1] if line.endswith("\\") else ""
        if line.strip() and not line.endswith("\\"):
            found.append((first, line.strip()))
    return found
