"""Whether the words around something that could be a credential say that it is one."""

import re

from aidex_cli.graph.redaction.secrets import Match, assigned, generated, made_up, said, value_of

# These speak for a value in the sentences around them too.
_NAMES_A_PASSWORD = re.compile(
    r"(?i)pa?ss(?:w|ph|code)|[a-z]pass\b(?<!bypass)|pwd|\bp/?w\b|\bcred(?:s|entials?)\b|\bsecret\b"
    r"|kennwort|wachtwoord|has[łl]o|senord|salasana|adgangskode|ifre\b|contraseña|\bclave\b|\bsenha"
    r"|mot de passe|\bheslo|\bjelsz|ароль|密码|密碼|口令|パスワード|비밀번호|비번|รหัสผ่าน"
    r"|(?m:^pass$)|\blog ?ins?\b",
    re.ASCII,
)
# These only in their own: getting in, being kept out, who gets in, and what asks.
_SPEAKS_OF_ACCESS = re.compile(
    r"(?i)\b(?:(?:log|sign)(?:ged|ed|s|g?ing)?(?: me| you| us)? ?[io]n(?:to)?\b|(?:un)?lock(?:s|ed)?\b"
    r"|\w{0,9}(?:en|de)crypt|auth|(?:gets?|got|lets?)(?: me| you| us)? (?:in|into|past)\b"
    r"|protected (?:by|with)|(?:you|we)'re in\b(?! \w)|opens?(?: it| with| for)\b|keychain|plaintext|vault"
    r"|denied|rejected|refused|prompt|asks\b|connect|ssh\b|rdp\b|vpn\b|vnc\b|s?ftp\b|telnet|sudo\b|wi-?fi"
    r"|root\b|admin|(?:super)?user(?:name)?\b(?! stor)|accounts?\b|guest|secure|rotated?\b)"
    r"|(?<!\S)(?:-[pPkcuU]|p:)(?!\S)|登录|登陆|解压|账号|帐号|用户名|连不上|[能可]以?[进登]|跳板机|堡垒机",
    re.ASCII,
)
# What is offered for typing in, or is said to work.
_OFFERED = re.compile(r"(?i)(?:\b(?:try|tried|enter|type|paste|works (?:is|was))|试试|输入)[ :]*[\"'`]?$")
# Where no password is named, these are hosts and classes: `on orion12`, `payments01`, `OrderService12`.
_PLACE = re.compile(
    r"(?i)\b(?:on|in|into|at|from|via|through|(?<!protected )by|of|the|an?|ssh"
    r"|(?:ssh|in|connects?|moved) to) `?$"
)
_NUMBERED_NAME = re.compile(r"[A-Za-z]+0\d+|(?:[A-Z]?[a-z]{3,})(?:[A-Z][a-z]{2,})+\d+")
_SENTENCE_END = re.compile(r"\. |[\n。]")

_NAMES_A_KEY = re.compile(
    r"(?i)(?<![a-z])(?:token|secret|(?<!primary )(?<!foreign )(?<!cache )key|access|auth|sign|header"
    r"|signing|credential"
    r"|bearer)s?(?![a-z])|apikey|密钥|秘钥|令牌",
    re.ASCII,
)
_NAMES_A_DIGEST = re.compile(
    r"(?i)commit|(?<![a-z])(?:sha|md5|ids?\b|u+id|rev\b|tag\b|fixed|added|merged|etag|trace)|hash|digest|checksum"
    r"|fingerprint|提交",
    re.ASCII,
)
_NAMES_A_PIN = re.compile(
    r"\bPIN\b|(?i:\b(?:(?:the|my|your|digit|sim|card) pin|passcode|combination|keypad|card\b.*\bpin"
    r"|(?:[2m]fa|otp|one-time|verification|door|alarm|gate|unlock) code)\b)",
    re.ASCII,
)
_PASSWORD_COLUMN = re.compile(r'(?i)["*` ]*(?:\w+[ _])?(?:pass(?:word|wd)?|pwd?|secret|密码|口令)["*` ]*')
_CELL_END = re.compile(r"[|,;\t]")
# How far above a cell its table's header is looked for.
_TABLE = 4000


def _around(match: Match, back: int, ahead: int) -> tuple[str, str]:
    start, end = match.span(match.lastgroup or 0)
    return match.string[max(0, start - back) : start], match.string[end : end + ahead]


def _sentence(match: Match) -> str:
    before, after = _around(match, 80, 60)
    return f"{_SENTENCE_END.split(before)[-1]} {_SENTENCE_END.split(after)[0]}"


def near_a_password(match: Match) -> bool:
    """Shaped like one, where the talk is of passwords or of getting in."""
    before, after = _around(match, 160, 80)
    if not made_up(match):
        return False
    if _NAMES_A_PASSWORD.search(f"{before} {after}"):
        return True
    value = value_of(match)
    if value.isalnum() and (_PLACE.search(before) or _NUMBERED_NAME.fullmatch(value)):
        return False
    return bool(_SPEAKS_OF_ACCESS.search(_sentence(match)) or _OFFERED.search(before))


def near_a_key(match: Match) -> bool:
    """As long and random as a digest, where the talk is of keys and not of digests."""
    before, after = _around(match, 60, 40)
    named = _NAMES_A_KEY.search(f"{before} {after}") and not _NAMES_A_DIGEST.search(_sentence(match))
    return bool(named) and generated(match)


def near_a_pin(match: Match) -> bool:
    """Digits that are no round amount, in a sentence about a PIN."""
    return not value_of(match).endswith("00") and bool(_NAMES_A_PIN.search(_sentence(match)))


def in_a_password_column(match: Match) -> bool:
    """A cell of a Markdown, CSV or tab-separated table."""
    *above, row = _around(match, _TABLE, 0)[0].split("\n")
    column = len(_CELL_END.findall(row))
    header: list[str] = []
    while above and len(cells := _CELL_END.split(above.pop())) > max(column, 1):
        header = cells
    # Arguments, and names that are imported, have commas too.
    if not header or not header[1].strip() or re.search(r"[(=]", "".join(header)):
        return False
    return bool(_PASSWORD_COLUMN.fullmatch(header[column][:80])) and assigned(match) and said(match)


JUDGES = {judge.__name__: judge for judge in (near_a_password, near_a_key, near_a_pin, in_a_password_column)}
