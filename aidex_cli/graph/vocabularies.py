"""The vocabularies that lie beside the code as text files."""

import os


def rows(name: str) -> list[str]:
    """The lines of one, named by its path inside this package, without its comments."""
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return [line for line in file if not line.startswith("#")]


def words(name: str) -> list[str]:
    return " ".join(rows(name)).split()
