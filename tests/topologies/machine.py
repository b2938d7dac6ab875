"""The one machine of inventories/single-node, and what its tests have in common."""

from copy import deepcopy

from tests.support.solo import Solo
from tests.support.waiting import eventually

CHECKOUT = "/home/operator/checkout"


class Machine(Solo):
    def __init__(self):
        super().__init__()
        self._start = self._deployed = None
        dags = f"{CHECKOUT}/tests/team-dags/load.py {CHECKOUT}/tests/dags/helpers"
        self.host.check_output(f"cp -r {dags} {CHECKOUT}/examples/without-pods")

    def _inventory(self):
        return deepcopy((self.groups, self.variables))

    def mark_start(self):
        """What `reset` returns to."""
        self._start = self._inventory()

    def reset(self):
        self.groups, self.variables = deepcopy(self._start)

    def converge(self):
        if self._deployed != self._inventory():
            self.deploy().succeeds()

    def deploy(self):
        outcome = self.play()
        self._deployed = self._inventory() if outcome.code == 0 else None
        return outcome


def hold_one(airflow, markers):
    run = airflow.trigger("wide", count=1)
    markers.wait(run, 2)
    eventually(lambda: "before the hold" in run.task("hold").printed_lines(), "a live log", 30)
    return run


def ends_with_a_whole_log(run, markers):
    markers.each_ran_once(run)
    lines = run.task("hold").logs("after the hold").printed_lines()
    assert [line for line in lines if "the hold" in line] == ["before the hold", "after the hold"]


def listening(solo):
    places = (line.split()[3].rpartition(":") for line in solo.host.check_output("ss -Htln").splitlines())
    return {int(port) for address, _, port in places if not address.startswith(("127.", "[::1]"))}
