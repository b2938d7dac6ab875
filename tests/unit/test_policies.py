import pytest

from tests.support.probing import probe


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return probe("placement", tmp_path_factory.mktemp("home"))


def test_a_file_sensor_defers_only_where_the_triggerer_has_its_folder(seen):
    assert seen["defers"] == {"seen": True, "unseen": False, "mapped": False}


def test_an_extra_image_runs_in_a_pod_or_on_its_queues_workers_or_is_refused(seen):
    assert (seen["executors"]["default"], seen["executors"]["gpu"]) == ("KubernetesExecutor", None)
    assert 'not every worker of the queue "reports"' in seen["executors"]["reports"]
