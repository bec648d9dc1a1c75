from pathlib import Path

from benchmarks.agents import Trial
from tests.driver import AIDEX


def test_agents_that_are_killed_at_random_leave_no_fault(tmp_path):
    trial = Trial(Path(AIDEX), tmp_path / "shop")
    trial.prepare()
    trial.run(20)
    assert trial.faults == []
    assert trial.counts["kills"]
    assert trial.counts["edit"] + trial.counts["write"]
