from collections.abc import Iterator, Sequence

from aidex_cli.code.building import build, remember_exclusions
from aidex_cli.code.index import Index
from aidex_cli.core import config
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call

from ._options import Paths


def index(
    call: Call,
    file: Paths = (),
    *,
    rebuild: bool = False,
    embed: bool = False,
    exclude: Sequence[str] = (),
    include: Sequence[str] = (),
) -> Iterator[Record]:
    """Build or update the code index. Rarely needed: every lookup does this itself.

    Ignore files and `.aidexignore` are honoured. `aidex status --skipped` lists the files that were skipped.

    Args:
        file: Update or drop just these files.
        rebuild: Start again from nothing.
        embed: Turn on search by meaning for good (downloads a model once; may take minutes).
        exclude: Leave out what this pattern matches (as in .gitignore; remembered).
        include: Forget an exclusion (undoes an exclude).

    Example:
        aidex index --exclude 'docs/generated/'
        git diff --name-only | aidex index -
    """
    code = Index(call.project)
    if exclude or include:
        remember_exclusions(call.project, exclude, include)
    record = build(code, file, rebuild=rebuild)
    if embed or (rebuild and config.get("embed.enabled", call.project)):
        from aidex_cli.search.span_embedding import complete

        done = complete(call.project, turn_on=embed)
        record |= {**done, "seconds": round(record["seconds"] + done["seconds"], 3)}
    yield record
