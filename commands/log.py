"""Live logs that running programs POST to a local hub; `serve` starts it."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Annotated, Literal

from aidex_cli.core import durations
from aidex_cli.core.records import Record
from aidex_cli.hub import client, reading
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between, Short

Level = Literal["debug", "info", "warn", "error"]


def serve(
    call: Call,
    *,
    port: Annotated[int, Between(0, 65535)] = client.DEFAULT_PORT,
    buffer: Annotated[int, Between(1, 1_000_000)] = client.DEFAULT_BUFFER,
    persist: bool = False,
    allow: Sequence[str] = (),
    detach: bool = False,
    quiet: bool = False,
) -> Iterable[Record]:
    """Run the hub and print each entry that arrives.

    Programs post to it over HTTP. It listens on loopback alone unless `--allow` names a network.

    Args:
        port: Where to listen; 0 picks a free port (3335; programs POST /log {message,level,source,data}).
        buffer: How many entries are kept before the oldest is overwritten.
        persist: Keep entries on disk for seven days, up to 1 GiB, instead, across restarts.
        allow: Also serve this private network, such as 192.168.1.0/24.
        detach: Run in the background and print the hub's status. Harmless if it is running.
        quiet: Print no entries.

    Example:
        aidex log serve | jq -r .message
        aidex log serve --detach --persist
    """
    settings = client.Settings(port, buffer, persist, list(allow))
    if detach:
        return [client.detach(settings)]
    from aidex_cli.hub import server

    return server.serve(settings, quiet)


def stop(call: Call) -> Iterable[Record]:
    """Stop the hub. Widgets, controls and entries that were not persisted go with it.

    Example:
        aidex log stop
    """
    return [client.stop()]


def status(call: Call) -> Iterable[Record]:
    """Show the hub's port, counts, sources and subscribers. Exits with 1 if none is running.

    Example:
        aidex log status --fields port,entries,overwritten
    """
    return client.status()


def query(
    call: Call,
    *,
    since: str | None = None,
    level: Sequence[Level] = (),
    source: Sequence[str] = (),
    contains: str | None = None,
    after: Annotated[int | None, Between(0)] = None,
    order: Literal["newest", "oldest"] | None = None,
    wait: str | None = None,
    consume: bool = False,
) -> Iterable[Record]:
    """Find entries: the newest 50 unless `--limit` says otherwise.

    Args:
        since: Only entries from this time on, such as 5m.
        level: Only these levels (exactly, not a minimum).
        source: Only these sources.
        contains: Only entries with this text in their message or data, in any case.
        after: Only entries after this one (an id).
        order: Which come first. By default the newest, or with `--after` the oldest.
        wait: If nothing matches, wait this long (e.g. 30s: block until a match).
        consume: Remove the entries that are printed, and no others.

    Example:
        aidex log query --level warn,error --since 10m
        aidex log query --contains ready --wait 30s
    """
    hub = client.running()
    wanted = _filter(since, level, source, contains)
    first = order or ("newest" if after is None else "oldest")
    request = hub, wanted, after, first, durations.seconds(wait or "0s"), call.needed or 1
    if not consume:
        return reading.query(*request)
    found, remove = reading.take(*request)
    call.on_delivery = partial(remove, [record["id"] for record, _ in call.page(found)])
    return found


def tail(
    call: Call,
    *,
    since: str | None = None,
    level: Sequence[Level] = (),
    source: Sequence[str] = (),
    contains: str | None = None,
    after: Annotated[int | None, Between(0)] = None,
    last: Annotated[int, Between(0), Short("-n")] = 10,
) -> Iterable[Record]:
    """Print the last entries and then each new one, until the hub stops.

    Args:
        since: Start from this time, such as 5m.
        level: Only these levels (exactly, not a minimum).
        source: Only these sources.
        contains: Only entries with this text in their message or data, in any case.
        after: Start after this id.
        last: Start with this many earlier entries, unless `--since` or `--after` is given.

    Example:
        aidex log tail --level error --format text
    """
    return reading.follow(client.running(), _filter(since, level, source, contains), after, last)


def write(
    call: Call, message: str, *, level: Level = "info", source: str | None = None, data: str | None = None
) -> Iterable[Record]:
    """Add an entry, or one for each line of standard input as it comes.

    A JSON line with a `message` or `msg` gives its own level, source and time; its other fields become data.

    Args:
        message: The text, or - for standard input.
        level: The level, unless a line gives one.
        source: Who is speaking: `shell`, `mcp` or `viewer` unless given.
        data: JSON or text to attach.

    Example:
        aidex log write "starting the second attempt" --level warn
        make 2>&1 | aidex log write - --source make
    """
    from aidex_cli.hub import writing

    hub = client.running()
    defaults = writing.defaults_of(level, source or call.surface, data)
    if message != "-":
        return [writing.send(hub, [writing.message(message, defaults)])]
    return [writing.send(hub, writing.streamed(call.stdin_chunks(), defaults))]


def clear(call: Call) -> Iterable[Record]:
    """Delete every entry, persisted ones too. Ids go on rising; widgets and controls stay.

    Example:
        aidex log clear
    """
    return [{"cleared": client.ask(client.running(), "/aidex/clear")}]


def _filter(
    since: str | None, level: Sequence[str], source: Sequence[str], contains: str | None
) -> reading.Filter:
    return reading.Filter(durations.past(since) if since else None, level, source, contains)


ACTIONS = (serve, stop, status, query, tail, write, clear)
