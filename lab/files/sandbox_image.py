"""Give containerd a sandbox ("pause") image without a registry: the static catatonit, in pause mode."""

import hashlib
import io
import json
import subprocess
import sys
import tarfile
from pathlib import Path


def archive(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755
            tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def main(name: str) -> None:
    layer = archive({"pause": Path("/usr/bin/catatonit").read_bytes()})
    config = {
        "os": "linux",
        "architecture": subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip(),
        "config": {"Entrypoint": ["/pause", "-P"], "User": "65535:65535"},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]
    image = archive(
        {"layer.tar": layer, "config.json": json.dumps(config).encode(), "manifest.json": json.dumps(manifest).encode()}
    )
    subprocess.run(["ctr", "--namespace=k8s.io", "images", "import", "-"], input=image, check=True)
    Path("/var/lib/containerd/sandbox.tar").write_bytes(image)


if __name__ == "__main__":
    main(sys.argv[1])
