"""How a browser gets the token: it hands in a ticket, which works once and not for long.

A ticket is a private file that redirects to the page. The browser is started on that file, so what other
users can read in the process list is only its name, from which no ticket can be worked out.
"""

import hmac
import html
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aidex_cli.core import drafts
from aidex_cli.core.memory import private_folder

LIFE_SECONDS = 300


class Ticket(NamedTuple):
    link: str
    file_url: str


def issue(token: str, url: str) -> Ticket:
    """A way in to `url`, whose fragment ends in a query. Browsers send no fragment to any server."""
    for old in _folder().iterdir():
        with suppress(FileNotFoundError):
            if _has_expired(old):
                old.unlink()
    secret = secrets.token_urlsafe(24)
    link = f"{url}{'' if url.endswith('?') else '&'}ticket={secret}"
    file, target = _file(token, secret), html.escape(link)
    page = (
        f'<!doctype html><meta http-equiv="refresh" content="0;url={target}">'
        f'<title>aidex</title><a href="{target}">Open aidex</a>\n'
    )
    drafts.write(str(file), page.encode(), drafts.PRIVATE)
    return Ticket(link, file.as_uri())


def redeem(token: str, secret: str) -> bool:
    """Whether this is an unused ticket of the run that has this token. After this it is not."""
    file = _file(token, secret)
    try:
        expired = _has_expired(file)
        file.unlink()
    except FileNotFoundError:
        return False
    return not expired


def _folder() -> Path:
    return Path(private_folder("tickets"))


def _file(token: str, secret: str) -> Path:
    name = hmac.digest(token.encode(), secret.encode("utf-8", "replace"), "sha256").hex()
    return _folder() / f"{name[:32]}.html"


def _has_expired(file: Path) -> bool:
    return time.time() - file.stat().st_mtime > LIFE_SECONDS
