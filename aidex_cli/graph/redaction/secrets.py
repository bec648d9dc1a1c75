"""Whether what stands where a credential could stand is one."""

import re
from functools import cache

from aidex_cli.graph import vocabularies

Match = re.Match[str]

# These say where a secret is kept, or that it was left out.
_REFERENCE = re.compile(
    r"""
    \$\{?[A-Z][A-Z_]*\d?\}? | \$\{?[a-z][a-z_]*[a-zA-Z]*\}? | \$env:\w+ | \$[({].* | \#?\{[{\w].* | \{\}
    | %\w+% | %\(?\w*\)?s | \$\d | \?
    | <[^<>]*>.* | <[a-z]+ | \[[A-Za-z _-]*\]? | (?:[^\W_]+[-_])*(?:[*•xX.…_-]{3,}|…) | \W+
    | (?i:(?:your|my|the|some)[-_][a-z_-]+) | [A-Z]+(?:_[A-Z]+\d{0,3})+
    | (?:~|\.{1,2})?(?:/[a-z_.][\w.-]*){2,}/? | (?:\./|~/)[\w.-]+ | [a-z][\w+]*://.*
    | (?:arn|vault|env|file):.*
    """,
    re.VERBOSE,
)
_CODE = re.compile(
    r"""
    [A-Za-z_][A-Za-z_.:>-]*\d{0,3}[(\[](?:[A-Za-z_$].*|\d*\W*) | [(\[{](?:[A-Za-z_].*)?
    | \$?[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]+)+!? | [\w-]+= | [*&@:]?[a-z_]*_(?:[a-z]{1,4}|hash\w*|value)
    | [*&@:]?(?:[A-Za-z_]*_|[A-Za-z]+(?=[A-Z][a-z])|api)?
      (?i:password|passwd|secret|token|key|credentials?)[12]?
    | [A-Z][a-z]+(?:Str|String|Field) | \w+<.* | \\[nrt].*
    """,
    re.VERBOSE,
)
# Names of algorithms, formats and sizes: they mix letters and digits as passwords do.
_TECHNICAL = re.compile(
    r"""(?:
    (?:sha|md|aes|rsa|hs|rs|es|ps|utf|base|argon|pbkdf|oauth|ed|x|v|u?int|uuidv?|ipv|tls|ssl|hmac|scram|pkcs
      |varchar|ecdsa|secp|p|s|k|ec|fido|saml|ntlmv?|chacha|poly|blake|gcm|cbc|[iuf])(?:[-_#.]?\d{1,5}(?:id|[a-z]\d?)?)?
      (?:[-_/]|$)
    | \d+(?:[-.,]\d+)?[-+]?(?:bits?|bytes?|chars?|characters?|digits?|ms|[smhdk]|[kmg]i?b|fa|days?|%)(?:-|$)
    | (?:en|de)coded$ | hashed$ | based$ | signed$ | encrypted$ | long$
    ){1,5}""",
    re.VERBOSE | re.IGNORECASE,
)
_WORDS = re.compile(r"[A-Za-z]+(?:[-_/'’][A-Za-z]+)*[!?*]*")
_DESCRIBES = re.compile(r"[A-Za-z][a-z-]{2,}(?:ed|ing|ly|[ai]ble|tion|less|ive|ous|ment)|(?:per|non)-[a-z]+")
# A word that is followed by one of these ends its clause, so it is not the start of a description.
_CLAUSE_ENDS = re.compile(
    r"[ \t]*(?:$|[^\w \t]|[\w-]+[=:]|(?:and|but|for|on|in|at|if|so|now|until|since|there|here|too"
    r"|today|yesterday|again|lol|btw|(?:last|this) (?:night|morning|week|month|year))\b)",
    re.A,
)
# In Chinese, these make the word before them a place or a kind: "the key in Redis".
_QUALIFIES = re.compile(" ?(?:[里中表的]|格式|类型|字段)")
# A word and a number, or letters and digits with a symbol that names do not have.
_MADE_UP = re.compile(
    r"(?:[A-Za-z]{4,}|[A-Za-z]{3,}[013457][a-z]{2,})\d{2,6}|(?=.*[A-Za-z]{2})\w+[!@#$%^&*][\w!@#$%^&*?+-]*"
)
_NUMBERED = re.compile(r"(?i)(?:(?:lib[a-z]+|\w*(?:base|sha|int|float|utf|rfc|iso|net))|([a-z]+))[#@]?\d+")
_SYLLABLES = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])")
# A lone small letter, a capital and a consonant that make no word (as `Is` and `Db` do), or lone capitals.
_SCRAPS = re.compile(
    r"(?<![A-Za-z])[a-z](?![a-z])|[A-Z][cghj-mp-rv-xz](?![a-z])|(?<=[a-z\d])[A-Z]{1,2}(?![a-z])"
)
_UNSPEAKABLE = re.compile(r"^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvz][^aeiouys]|[^aeiounbd][jxz]", re.IGNORECASE)


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(vocabularies.words(f"redaction/{name}.txt"))


def value_of(match: Match) -> str:
    return match[match.lastgroup or 0]


def _stands_in(match: Match) -> bool:
    value = value_of(match)
    return bool(
        _REFERENCE.fullmatch(value)
        or value.lower().strip("*&?!") in _listed("ordinary")
        or _TECHNICAL.fullmatch(value)
        or (match.lastgroup in ("bare", "ticked") and _CODE.fullmatch(value))
    )


def literal(match: Match) -> bool:
    """Where nothing but a credential can stand: anything that is not a reference to one."""
    return not _REFERENCE.fullmatch(value_of(match))


def assigned(match: Match) -> bool:
    """The value of a password field."""
    value = value_of(match)
    if len(value) < 3 or _stands_in(match):
        return False
    if match.lastgroup != "bare":
        return " " not in value or not _listed("ordinary").issuperset(re.findall(r"\w+", value.lower()))
    if _WORDS.fullmatch(value) and "=" not in match.string[match.start() : match.start("bare")]:
        return said(match)
    return True


def said(match: Match) -> bool:
    """What a sentence says that a password is: `is swordfish`, but not `is hashed` or `is too short`."""
    value = value_of(match)
    if len(value) < 4 or _stands_in(match):
        return False
    if match.lastgroup != "bare" or not _WORDS.fullmatch(value) or _random(value):
        return True
    words = re.findall("[a-z]+", value.lower())
    if _DESCRIBES.fullmatch(value) or _listed("ordinary").issuperset(words):
        return False
    return bool(_CLAUSE_ENDS.match(match.string, match.end())) and not _QUALIFIES.match(
        match.string, match.end()
    )


def passphrase(match: Match) -> bool:
    """Several words that do not read as a description."""
    words = value_of(match).split()
    describing = sum(word in _listed("ordinary") or bool(_DESCRIBES.fullmatch(word)) for word in words)
    return describing <= len(words) / 4 and not _DESCRIBES.fullmatch(words[0])


def strong(match: Match) -> bool:
    return all(re.search(kind, value_of(match)) for kind in ("[a-z]", "[A-Z]", r"\d"))


def odd(match: Match) -> bool:
    """Near the word `password`, with no `is` or `=`: only what is neither a word nor a small number."""
    value = value_of(match)
    if len(value) < 6 or " " in value or not value.isascii() or _stands_in(match):
        return False
    if re.fullmatch(
        r"[-\d.:/+,]*[-.:/+,][-\d.:/+,]*|[A-Z]+-\d+|#\d+|-*[\w-]+=.*|[\w./-]+\.[a-z]{1,5}\b.*", value
    ):
        return False
    return bool(re.search(r"\d|[A-Za-z][!@#$%^&*]+[A-Za-z]", value)) or (len(value) >= 16 and _random(value))


def made_up(match: Match) -> bool:
    """Shaped as people and generators make passwords, and as names are not."""
    value = value_of(match)
    if _stands_in(match) or re.fullmatch(r"[0-9a-f-]+|[a-z-]+@v?\d\d?", value):
        return False
    if _MADE_UP.fullmatch(value):
        numbered = _NUMBERED.fullmatch(value)
        return not numbered or not (numbered[1] is None or numbered[1].lower() in _listed("numbered"))
    if not value.isalnum():
        return False
    # Chance can spell half of one. A name with a digit inside it still has a long word that can be spoken.
    words = (run for run in _SYLLABLES.findall(value) if not _UNSPEAKABLE.search(run))
    wordless = (
        len(value) >= 12 and re.search(r"\d[A-Za-z]", value) and not any(len(run) >= 7 for run in words)
    )
    return _random(value, least=10) or bool(wordless and _random(value, share=0.7))


def jumbled(match: Match) -> bool:
    """Both cases and a digit, in an order that no name has."""
    value = value_of(match)
    if not strong(match) or _stands_in(match) or re.search(r"^0x[\dA-F]+$|%[\dA-F]{2}.*%[\dA-F]{2}", value):
        return False
    return _random(value, least=8) or bool(re.search(r"\w[!#$%^&*]+\w|[A-Z]\d+[a-z]{2}\w*[A-Z]{2}", value))


def opaque(match: Match) -> bool:
    """The value of a field such as `token` or `auth`, which as often holds a name or a size."""
    value = value_of(match)
    if value.isdigit():
        return len(value) >= 8
    if match.re.groupindex.get("key") and re.search(r"(?i)(?:token|auth)\W*$", match["key"]):
        shortest = 8 if value.istitle() else 6
        return len(value) >= shortest and " " not in value and assigned(match) and said(match)
    return len(value) >= 8 and odd(match) and (len(value) >= 20 or not re.search("[:_/-]", value))


def generated(match: Match) -> bool:
    """Of a key's or token's length, and not made of words."""
    value = value_of(match)
    return not _REFERENCE.fullmatch(value) and _random(value)


def prefixed(match: Match) -> bool:
    """After a vendor's prefix: anything but words, as in `pk_orders_customer_id` or `sk-your-key-here`."""
    words = re.split("[-_.]", match[0])[1:] or [match[0]]
    spoken = (re.fullmatch(r"[A-Za-z]{0,14}\d{0,4}|[xX]+", word) and not _random(word) for word in words)
    return not all(spoken) and (_random(match[0]) or bool(re.search(r"\d|[A-Za-z]{20}", match[0])))


def unlabelled(match: Match) -> bool:
    """A random string with nothing around it that says what it is. Digests and images are not secrets."""
    value = value_of(match)
    before = match.string[max(0, match.start() - 12) : match.start()]
    if re.match(r"sha\d+-", value) or before.lower().endswith(("base64,", "sha256:", "h1:")):
        return False
    mixed = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]"))
    return mixed and _random(re.sub(r"\b[0-9a-f]{7,}\b|\d{4,}|[-_/]", " ", value), least=20)


def _random(value: str, least: int = 12, share: float = 0.45) -> bool:
    letters = len(re.sub(r"[\W_]", "", value))
    spoken = sum(
        len(run) - 1
        for run in _SYLLABLES.findall(value)
        if not _UNSPEAKABLE.search(run) or run.lower() in _listed("ordinary")
    )
    # Chance can make some syllables, but it also leaves scraps between them that no name has.
    scraps = len(_SCRAPS.findall(value))
    return letters >= least and spoken < (0.7 if scraps >= 4 else share) * letters


JUDGES = {
    judge.__name__: judge
    for judge in (
        literal,
        assigned,
        said,
        odd,
        made_up,
        passphrase,
        strong,
        jumbled,
        opaque,
        generated,
        prefixed,
        unlabelled,
    )
}
