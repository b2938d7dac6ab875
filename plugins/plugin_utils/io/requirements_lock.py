"""The file of airflow_requirements_lock. Each image has a part, which says what it was resolved for."""

import re
from dataclasses import dataclass
from pathlib import Path

from ....images.packages import pins
from ..fingerprint import fingerprint
from ..refusal import PlanError

SHARED = "the shared image"
INTRODUCTION = """\
# What a bake of airflow-hybrid adds to Airflow's own lock, or changes in it. Commit this file.
# To update one package, delete its entry. To update all, delete the file.
"""
HEADING = re.compile(r"^# For (the shared image|the extra image \S+), resolved from (\w+)\n", re.MULTILINE)


@dataclass(frozen=True)
class Part:
    text: str = ""
    seal: str = ""

    @classmethod
    def sealed(cls, text: str, inputs: str) -> "Part":
        """The seal covers the pins too, so a part that someone has edited is resolved again."""
        return cls(text, fingerprint(inputs, pins.render(pins.parse(text))))

    def answers(self, inputs: str) -> bool:
        return self == self.sealed(self.text, inputs)


def read(file: Path) -> dict[str, Part]:
    try:
        before, *rest = HEADING.split(file.read_text("utf-8-sig")) if file.exists() else [""]
        if pins.parse(before):
            raise ValueError("it has packages under no heading")
        for text in rest[2::3]:
            pins.parse(text)
    except (OSError, ValueError) as error:
        raise PlanError(
            f"airflow_requirements_lock: {file} is not as a bake writes it: {str(error).splitlines()[0]}. "
            "Restore it, delete it, or name another file."
        ) from None
    texts = (text.strip() + "\n" * bool(text.strip()) for text in rest[2::3])
    return {image: Part(text, seal) for image, seal, text in zip(rest[::3], rest[1::3], texts, strict=True)}


def write(file: Path, parts: dict[str, Part]) -> None:
    text = "".join(f"\n# For {image}, resolved from {part.seal}\n{part.text}" for image, part in parts.items())
    draft = file.resolve().with_name(f".{file.name}.new")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(INTRODUCTION + text)
        draft.replace(file.resolve())
    except OSError as error:
        raise PlanError(
            f"airflow_requirements_lock: {file} is out of date, and cannot be written: {error.strerror}. "
            "Bake where it can be, and commit it."
        ) from None
