"""The speed of search on Django 5.2, beside codegraph, and how soon embedding pays.

python -m benchmarks.search [index] [embed] [speed]

`embed` times a first embedding, which takes minutes. Without it, `speed` takes its vectors from the
cache that any earlier run has left.
The queries in search_django.json are model-labelled, and mostly avoid the code's own words.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle
from pathlib import Path

from aidex_cli.core.sqlite import locked
from benchmarks import harness
from benchmarks.harness import McpServer, Table, duration, medians, run, seconds
from benchmarks.index import init_codegraph, parse_floor
from benchmarks.search_sets import ndcg, queries_in

QUERIES = queries_in(Path(__file__).with_name("search_django.json"))
VECTORS = harness.CACHE / "django-vectors.db"
EARLY_SECONDS = 30
PARTS = ("index", "embed", "speed")


def quality(root: Path, mode: str) -> float:
    """NDCG@10. Holding the lock keeps these searches from embedding what is pending."""
    with (
        locked(str(root / ".aidex/code.db.embedding")),
        McpServer(harness.aidex(), "mcp", cwd=root) as server,
    ):

        def hits(text: str) -> list[tuple[str, int, int]]:
            lines = server.call("aidex_search", query=text, mode=mode, source=["code"]).splitlines()
            return [(hit["path"], hit["line"], hit["end_line"]) for hit in map(json.loads, lines)]

        return statistics.fmean(ndcg(query, hits(query.text)) for query in QUERIES)


def indexing(table: Table, root: Path) -> None:
    files = list(root.rglob("*.py"))
    timed = medians(
        {
            "floor": lambda: parse_floor(files),
            "aidex": lambda: run(harness.aidex(), "index", "--rebuild", cwd=root),
        },
        3,
    )
    table.at_most(
        "Full index, docs and words included", timed["aidex"], "the parse floor", timed["floor"], 4.5
    )


def embedding(table: Table, root: Path) -> None:
    aidex = harness.aidex()
    tiny = root.parent / "tiny"
    (tiny / ".aidex").mkdir(parents=True)
    run(aidex, "index", "--embed", cwd=tiny)  # The download is not timed.
    words = quality(root, "exact")
    with subprocess.Popen([aidex, "index", "--embed"], cwd=root, stdout=subprocess.DEVNULL) as process:
        with suppress(subprocess.TimeoutExpired):
            process.wait(EARLY_SECONDS)
        process.terminate()  # Not SIGINT, which a job in the background ignores.
    early = quality(root, "hybrid"), quality(root, "semantic")
    peak: list[float] = []
    rest = seconds(lambda: peak.append(harness.peak_megabytes(aidex, "index", "--embed", cwd=root)))
    late = quality(root, "hybrid"), quality(root, "semantic")
    vectors = json.loads(run(aidex, "status", cwd=root))["vectors"]
    table.row("`index --embed`, interrupted once", f"{vectors:,} vectors in {duration(EARLY_SECONDS + rest)}")
    table.row("Its memory", f"{peak[0]:.0f} MB", "under 1 GB", peak[0] < 1000)
    table.row(
        f"NDCG@10 on words, after {EARLY_SECONDS} s of embedding, and at the end",
        f"{words:.3f}, {early[0]:.3f}, {late[0]:.3f} (`semantic`: {early[1]:.3f}, {late[1]:.3f})",
        f"most of the gain in {EARLY_SECONDS} s",
        early[0] - words >= (late[0] - words) / 2,
    )


def embed_from_cache(root: Path) -> None:
    """With the vectors of earlier runs, to which this one's are then added."""
    used = Path(os.environ["AIDEX_HOME"], "vectors.db")
    if VECTORS.exists() and not used.exists():
        used.parent.mkdir(exist_ok=True)
        shutil.copy(VECTORS, used)
    run(harness.aidex(), "index", "--embed", cwd=root)
    shutil.copy(used, VECTORS)


def searching(table: Table, root: Path, theirs: Path) -> None:
    aidex, codegraph = harness.aidex(), harness.codegraph()

    def asking(ask: Callable[[str], object]) -> Callable[[], object]:
        texts = cycle(query.text for query in QUERIES[::2])
        return lambda: ask(next(texts))

    timed = medians(
        {
            "words": asking(lambda text: run(aidex, "search", text, "--mode", "exact", cwd=root)),
            "hybrid": asking(lambda text: run(aidex, "search", text, cwd=root)),
            "context": asking(lambda text: run(aidex, "context", text, cwd=root)),
            "peer": asking(lambda text: run(codegraph, "explore", text, cwd=theirs)),
        },
        15,
    )
    table.within("Word search from the shell", timed["words"], 0.150)
    table.faster("Word search from the shell", timed["words"], "`codegraph explore`", timed["peer"], 2)
    table.faster("Hybrid search from the shell", timed["hybrid"], "`codegraph explore`", timed["peer"], 1)
    table.faster("`context` from the shell", timed["context"], "`codegraph explore`", timed["peer"], 1)
    with (
        McpServer(aidex, "mcp", cwd=root) as ours,
        McpServer(codegraph, "serve", "--mcp", cwd=theirs) as peer,
    ):
        timed = medians(
            {
                "hybrid": asking(lambda text: ours.call("aidex_search", query=text)),
                "context": asking(lambda text: ours.call("aidex_context", question=text + "?")),
                "peer": asking(lambda text: peer.call("codegraph_explore", query=text)),
            },
            19,
        )
        answers = [ours.call("aidex_context", question=query.text, budget=3000) for query in QUERIES[::5]]
    table.within("Warm hybrid search over MCP", timed["hybrid"], 0.060)
    table.faster("Warm hybrid search over MCP", timed["hybrid"], "`codegraph_explore`", timed["peer"], 2)
    table.faster("Warm `context` over MCP", timed["context"], "`codegraph_explore`", timed["peer"], 1)
    most = max(map(harness.tokens, answers))
    table.row("Tokens in the longest `context` of 8 (o200k_base)", str(most), "at most 3000", most <= 3000)


def main() -> None:
    parts = sys.argv[1:] or PARTS
    if not {*parts} <= {*PARTS}:
        raise SystemExit(__doc__)
    with harness.scratch() as folder:
        os.environ["CODEGRAPH_NO_DAEMON"] = "1"  # Or its server would outlive the benchmark.
        root = harness.django(folder)
        theirs = shutil.copytree(root, folder / "theirs")
        table = Table("Search on Django 5.2")
        if "index" in parts:
            indexing(table, root)
        if "embed" in parts:
            embedding(table, root)
        if "speed" in parts:
            embed_from_cache(root)
            init_codegraph(theirs)
            searching(table, root, theirs)


if __name__ == "__main__":
    main()
