"""Decrypt a backup on the operator's machine, into the folder that Ansible removes when the run ends."""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path
from typing import Any

from ansible import constants

from ..plugin_utils.contract import Json
from ..plugin_utils.io.action import Action
from ..plugin_utils.plan import archive, backups
from ..plugin_utils.refusal import PlanError

MEMBERS = ("manifest.json", "secrets.json", "record.json", "database.dump")


class ActionModule(Action):
    def act(self, **arguments: Any) -> Json:
        stored, copy, file = arguments["stored"], arguments["copy"], arguments["file"]
        cluster, folder = arguments["inventory"]["cluster"], Path(constants.DEFAULT_LOCAL_TMP)
        if not file:
            state = backups.restored(stored, copy, with_database=False)
            return {"stored": archive.restored(state, cluster, with_database=False), "dump": None}
        identities = list(filter(None, [cluster["backup_identity"]]))
        if key := (stored["secrets"] or copy["secrets"] or {}).get("backup_key"):
            (folder / "backup.key").write_text(key["private"])
            identities.append(str(folder / "backup.key"))
        _unpack(file, identities, folder)
        manifest, secrets, record = (json.loads((folder / name).read_bytes()) for name in MEMBERS[:3])
        if manifest["format"] != backups.FORMAT:
            raise PlanError(f"The backup has format {manifest['format']}. Use a newer airflow-hybrid.")
        # Where only the control host was lost, the other hosts still use the secrets of the copy.
        stored["secrets"] = stored["secrets"] or copy["secrets"]
        with_database = arguments["with_database"]
        made_on, loads_into = (it.get("engine", "postgresql") for it in (manifest, cluster["database_url"] or {}))
        if with_database and made_on != loads_into:
            raise PlanError(f"The backup is of {made_on}, and cannot be loaded into {loads_into}. Nothing was changed.")
        state = backups.restored(stored, {"secrets": secrets, "record": record}, with_database=with_database)
        state = archive.restored(state, cluster, with_database=with_database)
        return {"stored": state, "dump": str(folder / "database.dump") if with_database else None}


def _unpack(file: str, identities: list[str], folder: Path) -> None:
    if not Path(file).is_file():
        raise PlanError(f"airflow_restore_from: no host has a backup of that name, and there is no file {file}.")
    if not identities:
        raise PlanError("Name the private key of airflow_backup_recipients with -e airflow_backup_identity=FILE.")
    if not shutil.which("age"):
        raise PlanError("A restore needs the program age on this machine. Install the package of that name.")
    plain = folder / "backup.tar"
    command = ["age", "--decrypt", *(f"--identity={path}" for path in identities), f"--output={plain}", file]
    if (result := subprocess.run(command, capture_output=True, text=True, check=False)).returncode:
        raise PlanError(f"{file} cannot be decrypted: {result.stderr.splitlines()[0]}")
    try:
        with tarfile.open(plain) as tar:
            for name in MEMBERS:
                if not (member := tar.extractfile(name)):
                    raise KeyError(name)
                with (folder / name).open("wb") as copy:
                    shutil.copyfileobj(member, copy)
    except (tarfile.TarError, KeyError) as error:
        raise PlanError(f"{file} is not a backup of airflow-hybrid: {error}") from None
    plain.unlink()
