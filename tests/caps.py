"""Running aidex with little memory and processor time, to show that a refusal needs no more."""

import resource
import subprocess
from contextlib import contextmanager

from tests.driver import Result

MIB = 1 << 20


def _cap():
    resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def capped(aidex, *words, stdin=b"", status=2):
    with aidex.start(*words, stdin=subprocess.PIPE, preexec_fn=_cap) as process:
        output, errors = process.communicate(stdin)
    assert process.returncode == status, errors[-2000:]
    return Result(status, output.decode(), errors.decode())


@contextmanager
def capped_server(aidex, *words):
    with aidex.start(*words, "--port", 0, preexec_fn=_cap) as process:
        try:
            yield process
        finally:
            process.terminate()
