from aidex_cli.shell.signatures import actions_of, commands_on
from benchmarks.commands import paragraphs


def test_the_benchmark_times_every_action():
    timed = {step.action.title for paragraph in paragraphs() for step in paragraph if step.action}
    assert timed == {
        action.title for command in commands_on("shell") for action in actions_of(command, "shell")
    }
