"""Install a package of conda-forge into a folder."""

import asyncio
import multiprocessing
from collections.abc import Callable, Coroutine
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from rattler import Gateway, GenericVirtualPackage, PackageName, Subdir, Version, install, solve
from rattler.package import BuildString

from lab.machine import LabError

Result = TypeVar("Result")


def apart(work: Callable[..., Coroutine[Any, Any, Result]], *arguments: object) -> Result:
    """Run one of the functions below in a process that ends without shutting Python down.

    Rattler's threads cannot be joined. One that is still handing over its result when Python shuts down aborts the
    program: https://github.com/PyO3/pyo3-async-runtimes/issues/40
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_run, work, *arguments).result()


def _run(work: Callable[..., Coroutine[Any, Any, Result]], *arguments: object) -> Result:
    return asyncio.run(work(*arguments))


async def alone(spec: str, prefix: Path, subdirs: list[str]) -> str:
    """Install the package from the first of these platforms that has it, and name that platform."""
    for subdir in subdirs:
        found = await Gateway().query(["conda-forge"], [Subdir(subdir)], [spec], recursive=False)
        if records := [record for channel in found for record in channel]:
            await install([max(records, key=lambda record: record.build_number)], prefix, show_progress=False)
            return subdir
    raise LabError(f"conda-forge does not serve {spec}.")


async def with_libraries(spec: str, prefix: Path, subdirs: list[str]) -> None:
    """Install the package and all that it needs."""
    debian_12 = Version("2.36"), BuildString("0")
    system = [GenericVirtualPackage(PackageName(it), *debian_12) for it in ("__glibc", "__unix")]
    platforms = [Subdir(subdir) for subdir in subdirs]
    wanted = await solve(["conda-forge"], [spec], platforms=platforms, virtual_packages=system)
    await install(wanted, prefix, show_progress=False)
