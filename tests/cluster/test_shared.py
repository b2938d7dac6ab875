"""What every deployment promises, on hosts."""

from tests.shared.logs import *  # noqa: F403
from tests.shared.routing import *  # noqa: F403
from tests.shared.secrets import *  # noqa: F403
from tests.shared.speed import *  # noqa: F403
