"""Run the team's own tests, in the image that playbooks/gate.yml has added them to."""

import os
import subprocess
import sys

from ..contract.settings import CODE, DAGS, Json

NO_TESTS = 5


def run() -> Json:
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(DAGS), str(CODE / "plugins")]))
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--quiet", "--tb=short", "tests"],
        cwd=CODE,
        env=os.environ | {"PYTHONPATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    lines = done.stdout.splitlines()[-200:]
    return {"summary": "".join(lines[-1:]), "problems": [] if done.returncode in {0, NO_TESTS} else lines}
