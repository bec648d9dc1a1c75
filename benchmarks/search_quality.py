"""How well search ranks, and what each signal adds.

python -m benchmarks.search_quality LABELS [CHECKOUTS]

LABELS holds `repos.json` and one file of queries for each repository, as in semble's benchmark.
CHECKOUTS holds those repositories by name; without it they are cloned. The last table has fresh weights
for search/ranking.py. The first run embeds everything; later ones find the vectors in the cache.
"""

import os
import statistics
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from aidex_cli.answers.searching import Search
from aidex_cli.code.index import open_index
from aidex_cli.core.project import Project
from aidex_cli.search import ranking, span_embedding, span_search
from aidex_cli.search.question import Question
from benchmarks import harness
from benchmarks.harness import Table
from benchmarks.search_fit import Case, Problem, located
from benchmarks.search_sets import Corpus, Query, labelled, ndcg, reciprocal_rank, undocumented

MODES = {"exact": "words", "hybrid": "both", "semantic": "meaning"}
TARGETS = {"exact": 0.85, "hybrid": 0.89}

GROUPS = {
    "Words in the span (BM25)": ["words"],
    "The definition's name": ["name"],
    "Its name with its owner and path": ["full_name"],
    "How few candidates share its name": ["unique"],
    "An exact name": ["exact"],
    "The file's name": ["file_name", "file_rarest", "file_subject"],
    "Its folders": ["folder", "folder_name"],
    "Words in the rest of the file": ["file_coverage"],
    "Phrases": ["phrases"],
    "How central the file is": ["file_users", "file_comments"],
    "Kind and size of the definition": ["type", "callable", "size"],
    "Tests and examples last": ["test", "side"],
    "The span's vector": ["meaning", "paraphrase"],
    "The file's vector": ["file_meaning", "paraphrase"],
    "More meaning for a paraphrase": ["paraphrase"],
}

Answer = tuple[str, Query, Sequence[tuple[str, int, int]]]


def scores(answers: Iterable[Answer]) -> tuple[float, float]:
    """NDCG@10 of the labelled queries and MRR@10 of the docstrings, each averaged by repository."""
    found: tuple[dict[str, list[float]], ...] = ({}, {})
    for corpus, query, hits in answers:
        by_symbol = query.targets[0].exact
        found[by_symbol].setdefault(corpus, []).append((reciprocal_rank if by_symbol else ndcg)(query, hits))
    files, symbols = (statistics.fmean(map(statistics.fmean, each.values())) for each in found)
    return files, symbols


def shipped(corpora: Sequence[Corpus], mode: str) -> Iterable[Answer]:
    """What `aidex search --source code` prints."""
    for name, root, queries in corpora:
        search = Search(Project(str(root)), str(root), mode=mode, sources=["code"])
        for query in queries:
            records = (hit.record() for hit in search.hits(query.text, 10))
            yield name, query, [(each["path"], each["line"], each["end_line"]) for each in records]


def captured(corpora: Sequence[Corpus], mode: str) -> list[Case]:
    only, cases = span_search.Filter(docs=False), []
    for name, root, queries in corpora:
        index = open_index(Project(str(root)))
        for query in queries:
            cases.append(
                Case(name, query, span_search.candidates(index, Question(query.text), only, mode, 10)[0])
            )
    return cases


def held_out(
    cases: Sequence[Case],
    problem: Problem,
    start: dict[str, float],
    without: Sequence[str] = (),
    **options: float,
) -> tuple[float, float]:
    """Each repository is ranked with weights fitted on the others."""
    fixed = {name: weight for name, weight in ranking.FIXED.items() if name not in without}
    weights = {name: problem.fit(without, [name], start) | fixed for name in {case.corpus for case in cases}}
    return scores(answer(case, weights[case.corpus], **options) for case in cases)


def answer(case: Case, weights: Mapping[str, float], **options: float) -> Answer:
    order = ranking.ranked(case.candidates, weights, **options)
    return case.corpus, case.query, [located(each) for _, each in order[:10]]


def main() -> None:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    with harness.scratch() as folder:
        os.environ["AIDEX_HOME"] = str(harness.CACHE / "search-home")
        checkouts = Path(sys.argv[2]) if len(sys.argv) > 2 else None
        corpora = labelled(Path(sys.argv[1]), checkouts, folder / "labelled")
        corpora += [
            stripped for each in corpora if (stripped := undocumented(each, folder / "stripped")).queries
        ]
        for corpus in corpora:
            span_embedding.complete(Project(str(corpus.root)), turn_on=True)
        counts = [
            sum(query.targets[0].exact == kind for each in corpora for query in each.queries)
            for kind in (0, 1)
        ]
        table = Table(f"Ranking: {counts[0]} labelled queries, {counts[1]} docstrings")
        fitted, ablations = {}, {}
        for mode, evidence in MODES.items():
            cases = captured(corpora, mode)
            used = [
                name for name, weight in ranking.weights_for(evidence).items() if name not in ranking.FIXED
            ]
            problem = Problem(cases, used)
            fitted[evidence] = start = problem.fit()
            whole = held_out(cases, problem, start)
            for how, (files, symbols) in (
                ("as shipped", scores(shipped(corpora, mode))),
                ("held out", whole),
            ):
                goal = TARGETS.get(mode)
                measured = f"NDCG@10 {files:.3f}, symbol MRR {symbols:.3f}"
                table.row(
                    f"`{mode}`, {how}", measured, f"NDCG@10 {goal}" if goal else "", goal and files >= goal
                )
            if mode == "hybrid":
                ablations = {title: held_out(cases, problem, start, names) for title, names in GROUPS.items()}
                ablations["Spreading hits over files"] = held_out(cases, problem, start, repeat=0)
                ablations = {title: (a - whole[0], b - whole[1]) for title, (a, b) in ablations.items()}

    print("\n| `hybrid`, held out, without | NDCG@10 | Symbol MRR |\n| --- | --- | --- |")
    for title, (files, symbols) in ablations.items():
        print(f"| {title} | {files:+.3f} | {symbols:+.3f} |")
    print("\nFITTED = {")
    for name in ranking.FITTED:
        print(f'    "{name}": {tuple(round(each.get(name, 0.0), 1) for each in fitted.values())},')
    print("}")


if __name__ == "__main__":
    main()
