"""Passing over strides must never change an answer."""

import asyncio
import time
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from aidex_cli.hub import finding
from aidex_cli.hub.logs import Logs

HOUR_AGO = time.time() - 3600
LEVELS, SOURCES = st.sampled_from(["info", "info", "error"]), st.sampled_from("aab")
# Long ago, lately, and a device's uptime, which counts as now.
TIMES = st.sampled_from([1e12, 1e12, HOUR_AGO * 1000 + 5000, 7])
ENTRIES = st.fixed_dictionaries(
    {"message": st.just("x"), "level": LEVELS, "source": SOURCES, "timestamp": TIMES}
)
WANTED = st.fixed_dictionaries(
    {"order": st.sampled_from(["newest", "oldest"])},
    optional={"since": st.just(HOUR_AGO), "level": st.just(["error"]), "source": st.just(["b"])},
)


@given(st.lists(st.lists(ENTRIES, max_size=8), min_size=3), WANTED, st.integers(0, 9), st.integers(1, 40))
def test_a_search_finds_what_reading_every_entry_would(batches, wanted, after, capacity):
    def matches(entry):
        recent = "since" not in wanted or entry["timestamp"] != 1e12
        return recent and all(entry[name] in wanted[name] for name in ("level", "source") if name in wanted)

    async def search():
        logs = Logs(capacity, persist=False)
        for batch in batches:
            logs.add(batch)
            logs.flush()
        rows = await logs.find(wanted, after, logs.last_id, 1000)
        return [row[0] for row in rows], await logs.count(wanted, after, logs.last_id)

    kept = list(enumerate((entry for batch in batches for entry in batch), 1))[-capacity:]
    ids = sorted(
        (id for id, each in kept if id > after and matches(each)), reverse=wanted["order"] == "newest"
    )
    with patch.object(finding, "STRIDE", 3):
        assert asyncio.run(search()) == (ids, len(ids))
