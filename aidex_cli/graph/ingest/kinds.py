"""Which folder and which namespace each kind of ingest works on."""

import os
from collections.abc import Iterator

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
    from aidex_cli.graph.ingest import notes

    # Notes serve the project that they are ingested from. From no project, they go by their own folder.
    if folder and os.path.isdir(folder) and not namespaces.of_folder(here):
        project, here = Project.around(folder), folder
    return notes.ingest(
        project, folder or project.root, namespaces.for_writing(project, here, namespace), dry_run
    )
