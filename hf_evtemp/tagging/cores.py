"""How many cores this process may use."""


def available_cores() -> int:
    """Those of its affinity mask, or fewer under a container's quota."""
    from loky import cpu_count

    return cpu_count()
