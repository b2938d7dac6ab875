"""The objects for KEDA and the Prometheus Operator, against models that are generated from their schemas."""

import pytest
from cloudcoil.models.keda import v1alpha1 as keda
from cloudcoil.models.prometheus_operator import v1 as prometheus

from tests.unit.test_chart import IMAGE, Chart

MODELS = keda.ScaledObject, keda.TriggerAuthentication, prometheus.ServiceMonitor, prometheus.PrometheusRule
EXTERNAL = {"database": {"host": "db", "tls": False}, "secrets": {"database": {"name": "own", "key": "1"}}}


@pytest.mark.parametrize("more", [{}, EXTERNAL | {"url": "https://example.com/airflow"}], ids=["bundled", "external"])
def test_they_fit_their_schemas(more):
    values = {
        "workers": {"defaults": {"autoscaling": {"enabled": True}}},
        "metrics": {"enabled": True, "serviceMonitor": True, "labels": {"release": "1.10"}},
    }
    found = {it["kind"]: it for it in Chart(IMAGE | values | more).objects}
    for model in MODELS:
        given = found[model.__name__]
        # A model drops a key that it does not know, and converts a value of the wrong type.
        assert model.model_validate(given).model_dump(mode="json", by_alias=True, exclude_unset=True) == given
