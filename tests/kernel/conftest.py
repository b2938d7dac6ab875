from tests.support.standard_fixtures import *  # noqa: F403
