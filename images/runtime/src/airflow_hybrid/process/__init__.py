"""How a container starts, says that it is well, and what runs beside its component."""
