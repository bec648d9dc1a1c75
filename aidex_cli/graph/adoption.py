"""Bringing a clone's knowledge along when it joins an earlier project's memory."""

import apsw

from aidex_cli.core.identity import Identity
from aidex_cli.graph.curate.log import changing
from aidex_cli.graph.curate.reshape import relocate
from aidex_cli.graph.names import Bearer
from aidex_cli.graph.namespaces import owned


def move(db: apsw.Connection, own: Identity, adopted: Identity) -> None:
    """Code and notes with no fact stay behind, since the next ingest reads them again."""
    old, new = owned(db, own.project), owned(db, adopted.project)
    for table in ("pins", "namespaces"):
        db.execute(
            f"UPDATE OR IGNORE {table} SET project_id = ? WHERE project_id = ?",
            (adopted.project, own.project),
        )
    if not old or not new or old == new:
        return
    rows = db.execute(
        """
        SELECT id, namespace, name, exact, NULL FROM entities e WHERE live AND namespace = ?
          AND (NOT exact OR EXISTS (SELECT 1 FROM statements WHERE subject = e.id AND object = 0))
        """,
        (old,),
    )
    if entities := list(map(Bearer._make, rows)):
        with changing(db, new, "move", f"everything from {old} to {new}") as change:
            for entity in entities:
                relocate(change, entity, new)
