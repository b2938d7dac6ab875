"""What every deployment promises, from the chart alone."""

from tests.shared.logs import *  # noqa: F403
from tests.shared.one_slot import *  # noqa: F403
from tests.shared.routing import *  # noqa: F403
from tests.shared.secrets import *  # noqa: F403
from tests.shared.speed import *  # noqa: F403
