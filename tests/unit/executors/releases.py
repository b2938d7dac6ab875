"""Which release a pod is made from."""

from types import SimpleNamespace

from airflow_hybrid.contract import settings
from airflow_hybrid.pods import serving


def test_a_pod_has_the_earlier_release_until_the_roster_says_that_the_new_one_is_proved(
    scheduler, kubernetes, monkeypatch
):
    roster, ours = {"pods": "earlier"}, settings.load()
    earlier = {"image": "airflow@sha256:old", "extra_images": {}, "kubernetes": ours["kubernetes"] | {"secret": "old"}}
    monkeypatch.setitem(ours, "earlier", earlier)
    monkeypatch.setattr(serving, "Roster", lambda _: SimpleNamespace(read=lambda: roster))
    scheduler.start()

    def made_from():
        spec = kubernetes.pod_of(scheduler.trigger("in_pod"))["spec"]
        return spec["containers"][0]["image"], spec["volumes"][0]["projected"]["sources"][0]["secret"]["name"]

    assert made_from() == ("airflow@sha256:old", "old")
    roster.clear()
    scheduler.loop(after=2)
    assert made_from() == (ours["image"], "settings")
