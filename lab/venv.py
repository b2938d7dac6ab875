"""Make .venv. This runs before any package is installed."""

import importlib.util
import sys

from lab.machine import CHECKOUT, install, run

if __name__ == "__main__":
    if importlib.util.find_spec("ensurepip") is None:
        install("python3-venv")
    print("lab: Installing Ansible and the test tools into .venv", file=sys.stderr)
    run(sys.executable, "-m", "venv", CHECKOUT / ".venv")
