"""The short path reads a command line exactly as Typer does."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aidex_cli.shell import quick, typer_app
from aidex_cli.shell.signatures import COMMON, actions_of
from aidex_cli.shell.table import COMMANDS

ACTIONS = [action for command in COMMANDS.values() for action in actions_of(command, "shell")]
VALUES = st.sampled_from(["a", "a,b", "1", "", "-", "--", "-y", "--x", "x=y", "订单 b", "true"])


def pieces(action):
    options = [each for each in (*action.parameters, *COMMON) if not each.positional]
    flags = st.sampled_from([flag for each in options for flag in (*each.flags, each.negation) if flag])
    return st.one_of(
        st.tuples(VALUES),
        st.tuples(flags),
        st.tuples(flags, VALUES),
        st.tuples(flags, VALUES).map(lambda pair: ("=".join(pair),)),
    )


@pytest.mark.parametrize("name", COMMANDS)
@settings(max_examples=40)
@given(data=st.data())
def test_what_the_short_path_accepts_typer_reads_the_same(name, data):
    action = data.draw(st.sampled_from([each for each in ACTIONS if each.command.name == name]))
    drawn = data.draw(st.lists(pieces(action), max_size=4))
    words = [*action.title.split(), *(word for piece in drawn for word in piece)]
    if parsed := quick.parse(words):
        assert typer_app.parse(words) == parsed
