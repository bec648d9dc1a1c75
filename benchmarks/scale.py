"""The index on ten copies of Django in one tree, beside one copy and ripgrep.

python -m benchmarks.scale
"""

import shutil
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import Table, medians, run

COPIES = 10
RARE_NAME = "get_preserved_filters"


def indexed(root: Path) -> tuple[float, float, float]:
    """Seconds, the megabytes of the largest process, and those on disk."""
    peaks: list[float] = []
    took = harness.seconds(
        lambda: peaks.append(harness.peak_megabytes(harness.aidex(), "index", "--rebuild", cwd=root))
    )
    return took, peaks[0], harness.megabytes_in(root / ".aidex")


def lookup(root: Path) -> dict[str, float]:
    return medians(
        {
            "aidex": lambda: run(harness.aidex(), "query", RARE_NAME, cwd=root),
            "rg": lambda: run("rg", "-nw", RARE_NAME, ".", cwd=root),
        },
        11,
    )


def main() -> None:
    with harness.scratch() as folder:
        one, many = harness.django(folder), folder / "many"
        for number in range(COPIES):
            shutil.copytree(one, many / f"copy{number}")
        run("sync")
        table = Table(f"{COPIES} copies of {one.name}")
        small, large = sorted(indexed(one) for _ in range(3))[1], indexed(many)
        table.at_most("Full index", large[0], "one copy", small[0], 12)
        for work, at, times in (("Memory of the largest process", 1, 2), ("Disk", 2, 12)):
            measured = f"{large[at]:.0f} MB: {large[at] / small[at]:.2f} times one copy ({small[at]:.0f} MB)"
            table.row(work, measured, f"at most {times} times", large[at] <= times * small[at])
        timed = lookup(many)
        table.at_most(f"`query {RARE_NAME}`, checked", timed["aidex"], "`rg -nw`", timed["rg"], 0.5)
        with harness.watching(many):
            timed = lookup(many)
        table.at_most("The same with `watch`", timed["aidex"], "`rg -nw`", timed["rg"], 0.2)


if __name__ == "__main__":
    main()
