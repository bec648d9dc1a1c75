"""The least that an indexer can do: read and parse each file, on every core, and nothing else.

Standard input is one `GRAMMAR<tab>PATH` a line.
"""

import os
import sys
from functools import cache

from tree_sitter_language_pack import get_parser


def main() -> None:
    files = [line.split("\t") for line in sys.stdin.read().splitlines()]
    cores, parser = len(os.sched_getaffinity(0)), cache(get_parser)
    for core in range(cores):
        if os.fork() == 0:
            for grammar, path in files[core::cores]:
                with open(path, "rb") as file:
                    parser(grammar).parse(file.read())
            os._exit(0)
    for _ in range(cores):
        os.wait()


if __name__ == "__main__":
    main()
