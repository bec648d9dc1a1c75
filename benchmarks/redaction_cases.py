"""A generated, model-labelled set of sentences with and without something to redact.

Every credential is drawn at run time, so that no file holds anything that looks like a real one.
"""

import base64
import random
import string
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

SENTENCES = Path(__file__).parent / "redaction_sentences"

_ALNUM = string.ascii_letters + string.digits
_HEX = "0123456789abcdef"
_WORDS = ("walnut", "harbor", "falcon", "maple", "tundra", "pepper", "orchid", "badger", "comet", "saffron")


class Case(NamedTuple):
    # `credential`, `personal`, `strict` (personal at that level alone) or `harmless`.
    kind: str
    text: str
    # What must be gone from the redacted text.
    secret: str


def makers(chance: random.Random) -> dict[str, Callable[[], str]]:
    def draw(alphabet: str, length: int) -> str:
        return "".join(chance.choices(alphabet, k=length))

    def word() -> str:
        return chance.choice(_WORDS)

    def number(digits: int) -> str:
        return draw("123456789", digits)

    def encoded(length: int) -> str:
        return base64.b64encode(chance.randbytes(length)).decode()

    def password() -> str:
        return chance.choice(
            (
                word() + number(2),
                word().title() + chance.choice("@#!") + number(4),
                word().title() + word().title() + number(1) + "!",
                draw(_ALNUM, 5) + number(1) + chance.choice("!@#%^*") + draw(_ALNUM, 6),
                draw(string.ascii_letters, 1) + number(1) + draw(_ALNUM, 12),
            )
        )

    def token() -> str:
        return chance.choice((draw(_HEX, 32), draw(_HEX, 40), draw(_ALNUM, 32), encoded(30), encoded(32)))

    def vendor() -> str:
        parts = chance.choice(
            (
                ("sk", "-proj-", draw(_ALNUM + "_-", 48)),
                ("sk", "-", draw(_HEX, 32)),
                ("sk", "_live_", draw(_ALNUM, 24)),
                ("gh", "p_", draw(_ALNUM, 36)),
                ("github", "_pat_", draw(_ALNUM, 22), "_", draw(_ALNUM, 59)),
                ("gl", "pat-", draw(_ALNUM, 20)),
                ("xo", "xb-", number(12), "-", number(12), "-", draw(_ALNUM, 24)),
                ("AK", "IA", draw(string.ascii_uppercase + "234567", 16)),
                ("AI", "za", draw(_ALNUM + "_-", 35)),
                ("LT", "AI", draw(_ALNUM, 20)),
                ("h", "f_", draw(string.ascii_letters, 34)),
                ("np", "m_", draw(_ALNUM, 36)),
                ("S", "G.", draw(_ALNUM, 22), ".", draw(_ALNUM, 43)),
                ("ey", "J", draw(_ALNUM, 30), ".ey", "J", draw(_ALNUM, 50), ".", draw(_ALNUM + "_-", 43)),
            )
        )
        return "".join(parts)

    return {
        "password": password,
        "word": lambda: word() + word(),
        "phrase": lambda: " ".join(chance.sample(_WORDS, 4)),
        "pin": lambda: number(6),
        "token": token,
        "hex": lambda: draw(_HEX, 32),
        "random": lambda: draw(_ALNUM, 40),
        "vendor": vendor,
        "body": lambda: encoded(48),
        "uuid": lambda: str(uuid.UUID(int=chance.getrandbits(128), version=4)),
        "name": lambda: word() + chance.choice(("", "son", "ski")),
        "d4": lambda: number(4),
        "d5": lambda: number(5),
        "d8": lambda: number(8),
        "d12": lambda: number(12),
        "host": lambda: f"{chance.randrange(11, 250)}.{chance.randrange(11, 250)}",
    }


def cases(name: str, seed: int = 0, draws: int = 3) -> Iterator[Case]:
    """Each template of a sentence file, filled `draws` times. `«kind»` marks what must go."""
    made = makers(random.Random(seed))
    kind = ""
    for line in (SENTENCES / f"{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("## "):
            kind = line[3:]
        elif line and kind:
            template = line.replace("⏎", "\n").replace("‹key›", "PRIVATE" + " KEY")
            before, _, rest = template.partition("«")
            maker, _, after = rest.partition("»")
            for _ in range(draws if maker else 1):
                secret = made[maker]() if maker else ""
                yield Case(kind, before + secret + after, secret)


def survives(case: Case, redacted: str) -> bool:
    """Whether any six characters of the secret in a row, or all of a shorter one, are still there."""
    around = case.text.replace(case.secret, " ")
    pieces = (case.secret[start : start + 6] for start in range(max(1, len(case.secret) - 5)))
    return any(piece in redacted and piece not in around for piece in pieces)
