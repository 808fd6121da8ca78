"""For the tests that a stored sample opens whole."""


def leaves(value, path=()):
    """Each plain value within tables and lists, with its path."""
    if isinstance(value, dict | list | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path, value
