"""Which folder and which namespace each kind of ingest works on."""

import os
from collections.abc import Iterator

from aidex_cli.core.errors import BadInput
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.graph import namespaces


def ingested(
    project: Project, here: str, kind: str, folder: str | None, namespace: str | None, dry_run: bool
) -> Iterator[Record]:
    folder = folder and os.path.realpath(folder)
    if kind == "transcripts":
        from aidex_cli.graph.ingest import transcripts

        return transcripts.ingest(project, folder, namespace, dry_run)
    if folder and not os.path.isdir(folder):
        raise BadInput(f"{folder} is not a folder. Name the one that holds the {kind}.")
    # Notes serve the project that they are ingested from, if there is one. Code is its own project's.
    if folder and (kind == "code" or not namespaces.of_folder(here)):
        project, here = Project.around(folder), folder
    home = namespaces.for_writing(project, here, namespace)
    if kind == "notes":
        from aidex_cli.graph.ingest import notes

        return notes.ingest(project, folder or project.root, home, dry_run)
    from aidex_cli.graph.ingest import code

    return code.ingest(project, (folder and project.relative(folder)) or "", home, dry_run)
