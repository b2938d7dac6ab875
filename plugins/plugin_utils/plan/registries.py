"""The gateways' own registries. With several, an image has one name that stands for all of them."""

from ..addresses import in_url
from ..contract import Json
from ..inventory.asked import Inventory

PORT = 5000
# Never looked up: module_utils/docker.py and containerd's hosts.toml turn such a name into each gateway's address.
ANY_GATEWAY = ".airflow-hybrid.invalid"


def any_gateway(inventory: Inventory) -> str:
    """Two clusters that share Kubernetes nodes differ in their namespaces."""
    return f"{inventory['cluster']['kubernetes_namespace']}{ANY_GATEWAY}"


def at(address: str) -> str:
    return f"{in_url(address)}:{PORT}"


def of_gateways(inventory: Inventory) -> dict[str, str]:
    return {host: at(inventory["hosts"][host]["address"]) for host in inventory["groups"]["control"]}


def renamed(image: str, registries: dict[str, str], to: str) -> str:
    """An image of the team's own registry keeps its name."""
    registry, _, rest = image.partition("/")
    return f"{to}/{rest}" if registry.endswith(ANY_GATEWAY) or registry in registries.values() else image


def seen_from(release: Json, registries: dict[str, str], host: str) -> Json:
    """The release as the host that bakes knows it."""
    image, *tags = (renamed(name, registries, registries[host]) for name in (release["image"], *release["tags"]))
    return release | {"image": image, "tags": tags}
