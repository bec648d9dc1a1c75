"""A worker process: read batches of files on standard input, and answer for each on standard output."""

import gc
import sys

from aidex_cli.code.deadlines import deadline
from aidex_cli.code.extract.file import extract_file
from aidex_cli.code.wire import receive, send
from aidex_cli.core.text import encoding_of

# The collector would walk a million nodes in vain. It runs once a batch instead.
gc.disable()
encoding_of(b"The first call loads the detector's models.")
send(sys.stdout.buffer, "ready")

while request := receive(sys.stdin.buffer):
    files, seconds = request
    for path, language in files:
        try:
            with deadline(seconds):
                reply: object = tuple(extract_file(path, language))
        except Exception as error:
            reply = (f"failed: {type(error).__name__}: {error}",)
        send(sys.stdout.buffer, reply)
    gc.collect(0)
