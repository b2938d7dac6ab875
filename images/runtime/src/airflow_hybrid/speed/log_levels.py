"""Each task sets the level of every logger to what it is, and each time Python visits every other logger."""

import logging


def install(_: str) -> None:
    set_level = logging.Logger.setLevel

    def if_another(self: logging.Logger, level: int | str) -> None:
        if level != self.level:
            set_level(self, level)

    logging.Logger.setLevel = if_another
