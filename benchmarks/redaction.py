"""What redaction misses, and what it changes needlessly: `python -m benchmarks.redaction`."""

import sys

from aidex_cli.graph.redaction import Redactor
from benchmarks.harness import Table, django, scratch, seconds
from benchmarks.recall import prose
from benchmarks.redaction_cases import SENTENCES, cases, survives

DRAWS = 5
MOST_CHANGED = 0.02
# The weakest level that must remove each kind. Ingest redacts at the first.
LEVEL_OF = {"credential": "credentials", "personal": "standard", "strict": "strict"}


def measure(table: Table, name: str) -> list[str]:
    """Adds the rows for one file of sentences, and returns its failures."""
    drawn = list(cases(name, seed=1, draws=DRAWS))
    title, failures = name.replace("_", "-"), []
    for kind, level in LEVEL_OF.items():
        redact = Redactor(level)
        chosen = [case for case in drawn if case.kind == kind]
        if not chosen:
            continue
        missed = [case.text for case in chosen if survives(case, redact(case.text))]
        goal = ("none survives", not missed) if kind == "credential" else ()
        table.row(f"{title}: {kind}", f"{len(missed)} of {len(chosen)} survive", *goal)
        failures += missed
    return failures + harmless(
        table, f"{title}: harmless", [case.text for case in drawn if case.kind == "harmless"]
    )


def harmless(table: Table, title: str, texts: list[str]) -> list[str]:
    redact = Redactor("strict")
    changed = [after for text in texts if (after := redact(text)) != text]
    share = len(changed) / len(texts)
    measured = f"{len(changed)} of {len(texts)} change at `strict` ({share:.1%})"
    table.row(title, measured, f"at most {MOST_CHANGED:.0%}", share <= MOST_CHANGED)
    return changed


def main() -> None:
    table = Table("Redaction")
    failures = [failure for path in sorted(SENTENCES.glob("*.txt")) for failure in measure(table, path.stem)]
    with scratch() as folder:
        paragraphs = prose(django(folder))
    failures += harmless(table, "Paragraphs of Django's documentation", paragraphs)
    for level in ("credentials", "strict"):
        redact = Redactor(level)
        taken = seconds(lambda redact=redact: list(map(redact, paragraphs)))
        table.row(f"Speed on those, `{level}`", f"{sum(map(len, paragraphs)) / taken / 1e6:.1f} MB/s")
    if "--failures" in sys.argv:
        print("", *failures, sep="\n")


if __name__ == "__main__":
    main()
