"""A host's name or address, as part of a longer one."""


def in_url(address: str) -> str:
    """For wherever a port may follow, which an IPv6 address needs brackets for."""
    return f"[{address}]" if ":" in address else address
