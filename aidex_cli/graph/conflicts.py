"""When two facts about one entity cannot both be true.

A fact is reduced to its wording without negations and values. Two with the same wording conflict if
exactly one thing differs: the polarity, or one value. "Step 1 takes 5 s" and "Step 2 takes 9 s" do not.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

from aidex_cli.graph.names import folded

# Each turns the meaning round, and leaves what stands to its right.
_NEGATIONS = {
    r"\b(?:cannot|can't)\b": "can",
    r"\bwon't\b": "will",
    r"n't\b|\b(?:not|never|no longer|no|avoid)\b|\bnon-?(?=[a-z]{4})|\ba(?=sync)|\bim(?=mutable)": "",
    r"\b(?:disabled|turned off)\b": "enabled",
    r"\b(?:forbidden|prohibited|disallowed)\b": "allowed",
    r"\boptional\b": "required",
    r"\b(?:unsupported)\b": "supported",
    r"\b(?:unsafe)\b": "safe",
    r"\bwithout\b": "with",
    r"\bfalse\b": "true",
    "禁止|严禁": "允许",
    "不得|不要": "可以",
    "无需|无须|不必|不用(?!于)": "需要",
    "没有": "有",
    "无法": "能",
    "禁用|停用": "启用",
    "关闭": "开启",
    "异步": "同步",
    "不再|从不|绝不|不(?![同断仅但管论过])|未(?![来知])": "",
}

# Words that two people leave out or swap without meaning anything by it.
_FILLERS = (
    r"\b(?:a|an|the|is|are|be|do|does|will|can|may|must|should|shall|always|now|currently|set to|of|any"
    r"|has|have|uses?)\b"
    "|允许|可以|能够|必须|应该|总是|目前|现在|设置为|设为|需?要|[能会是为的了已]"
)

# Amounts in these compare across units: 60 s is one minute.
_UNITS: dict[str, dict[str, float]] = {
    "time": {
        "ms|msecs?|milliseconds?|毫秒": 0.001,
        "s|secs?|seconds?|秒钟?": 1,
        "m|mins?|minutes?|分钟": 60,
        "h|hrs?|hours?|个?小时": 3600,
        "d|days?|天": 86400,
        "w|weeks?|周": 604800,
        "months?|个月": 2592000,
        "years?": 31536000,
    },
    "size": {"b|bytes?|字节": 1, "ki?b": 1 << 10, "mi?b": 1 << 20, "gi?b": 1 << 30, "ti?b": 1 << 40},
    "share": {"%|percent": 1},
    "count": {"times|次": 1},
    "rate": {"[qrt]ps": 1},
}

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SPELLED = {
    **{word: str(number) for number, word in enumerate(_NUMBERS) if number > 1},
    "once": "1 times",
    "twice": "2 times",
    "两": "2",
    **{
        f"{tens}{ones}": str(10 * ten + one)
        for ten, tens in enumerate(("", "十", *(f"{digit}十" for digit in "二三四五六七八九")))
        for one, ones in enumerate(("", *"一二三四五六七八九"))
        if ten or one
    },
}

# A bare number is a value after one of these, or before a plural or a measure word. Others are labels.
_BEFORE_VALUE = (
    r"(?:\b(?:is|are|be|to|of|at|most|least|than|max|maximum|min|minimum|limit|size|port|version|timeout"
    r"|exactly|requires \w+|pinned|default|listens on)|[=:<>≤≥$¥€£为是]"
    r"|最多|最少|至少|上限|下限|端口|版本|超过|默认) ?v?$"
    # The version of what is used. Standards are numbered too, and one can follow many.
    r"|(?:\b(?:uses?|using|runs(?: on)?|targets|built (?:on|with)|needs|is on) "
    "|(?:使用|基于|运行在|用的是) ?)"
    r"(?!(?:rfc|iso|ieee|pep|jsr|http|gb) ?$)[a-z.+#]+ ?v?$"
)
_AFTER_VALUE = r" ?(?:(?:[a-z]+ )?[a-z]{2,}[^s\W]s\b|[个条张台位件份元倍层人])"
# "Shard 2 holds..." is about another shard than "Shard 1 holds...", although a word ending in s follows.
_BEFORE_LABEL = (
    r"(?:\b(?:step|phase|stage|tier|level|shard|node|worker|rule|case|item|fact|note|option|part|issue|ticket"
    r"|number|table|queue|region|zone|error|code|status|migration|http"
    r"|on(?<!listens on))|[#第]) ?$"
    # A number that opens a sentence names its subject: "Port 80 is open", "v2 returns XML".
    r"|^(?:v|version |版本 ?)$"
)
# Several values can all be true after these.
_MANY = (
    r"\b(?:supports?|accepts?|also|works (?:on|with)|tested|compatible|includes?|exposes?)\b"
    r"(?! (?:up to|at most))|(?<!最多)支持(?!最多)|兼容|也|还|包括|\b(?:alerts?|warns?) at\b"
)
# With these, "with" and "without" are two cases, and both can hold.
_CASES = r"\b(?:can|may|works?|not|never|cannot)\b|n't\b"
# The subject of its sentence, as in "port 80 is open".
_PORT_AS_SUBJECT = r"(?:port|端口) ?\d+ ?(?:is|[a-z]+s\b|[\u4e00-\u9fff])"

# A denied value that is still a limit.
_BOUND = r"\b(?:exceed|more than|less than|over|above|below|under|longer than)|超过|[大小高低多少]于"

_SPELLINGS = {"’": "'", "times out": "timeout", "time out": "timeout"}
# Words that come and go with the order: "the gateway timeout", "the timeout for the gateway".
_JOINING = {"for", "after"}

_SHORTEST_WORDING = 2


class Stance(NamedTuple):
    wording: str
    negated: bool
    values: tuple[object, ...]
    # The wording in any order, where that is safe: English words around a single value.
    topic: str


def topic_of(text: str) -> int:
    return crc32(stance_of(text).topic.encode())


def opponents(texts: Sequence[str]) -> dict[int, tuple[int, str]]:
    """For each text that another contradicts: that one's index, and `negation` or `value`."""
    # Each stance is filed once per part, with that part left out. A file with two versions is a conflict.
    files: defaultdict[tuple[object, ...], list[tuple[int, object]]] = defaultdict(list)
    for index, text in enumerate(texts):
        wording, negated, values, topic = stance_of(text)
        parts = (negated, *values)
        if len(wording) >= _SHORTEST_WORDING:
            # "Not 30 s" and "not 60 s" agree, but two limits do not.
            for at, part in enumerate(
                parts[:1] if negated and not re.search(_BOUND, folded(text)) else parts
            ):
                files[at, topic if at else wording, *parts[:at], *parts[at + 1 :]].append((index, part))
    found: dict[int, tuple[int, str]] = {}
    for (differing, *_), filed in files.items():
        first, version = filed[0]
        dissenter = next((index for index, part in filed if part != version), None)
        if dissenter is not None:
            for index, own in filed:
                found.setdefault(
                    index, (dissenter if own == version else first, "value" if differing else "negation")
                )
    return found


@lru_cache(maxsize=4096)
def stance_of(text: str) -> Stance:
    text = folded(text)
    for spelling, usual in _SPELLINGS.items():
        text = text.replace(spelling, usual)
    text = re.sub(r"(?<= is )(on|off)\.?$", lambda end: "enabled" if end[1] == "on" else "disabled", text)
    if "without" in text and re.search(_CASES, text):
        text = text.replace("without", "lacking")
    values: list[object] = []
    if not re.search(_MANY, text) and not re.match(_PORT_AS_SUBJECT, text):
        text = _pattern("spelled").sub(lambda match: _SPELLED.get(match[0], match[0]), text)
        if re.search("[0-9]", text):
            text = _pattern("amount").sub(lambda match: _value(match, values), text)
    rest = list(_NEGATIONS.values())
    text, negations = _pattern("negation").subn(lambda match: rest[(match.lastindex or 0) - 1], text)
    words = re.findall(r"[^\W_]+|[#<>+]", re.sub(_FILLERS, " ", text))
    # Enough of a stem to equate "retries" with "does not retry", and "caches" with "cache".
    stems = re.sub(r"(?<=[a-z]{2})(?:ies|y|es|e|(?<!s)s) ", " ", " ".join(words) + " ").split()
    wording = topic = "".join(stems)
    if len(values) == 1 and wording.isascii():
        topic = " ".join(sorted(stem for stem in stems if stem not in _JOINING))
    return Stance(wording, negations % 2 == 1, tuple(values), topic)


def _value(match: re.Match[str], values: list[object]) -> str:
    number, unit = match[1].replace(",", ""), match[2]
    before, after = match.string[max(0, match.start() - 24) : match.start()], match.string[match.end() :][:40]
    if unit and number.count(".") < 2 and ":" not in number and not before.endswith("第"):
        kind, size = next(
            (kind, size)
            for kind, units in _UNITS.items()
            for spelling, size in units.items()
            if re.fullmatch(spelling, unit)
        )
        values.append(round(float(number) * size, 6))
        return f" #{kind} "
    if not re.search(_BEFORE_LABEL, before) and (
        re.search(_BEFORE_VALUE, before) or re.match(_AFTER_VALUE, after)
    ):
        values.append(number)
        return " # "
    return match[0].replace(".", "dot")


@cache
def _pattern(name: str) -> re.Pattern[str]:
    units = "|".join(spelling for units in _UNITS.values() for spelling in units)
    english = "|".join(word for word in _SPELLED if word.isascii())
    negations = "|".join(f"({pattern})" for pattern in _NEGATIONS)
    chinese = "两一二三四五六七八九十"
    patterns = {
        # Trying them only where one can start is three times as fast.
        "negation": rf"(?:\b(?=\w)|(?=n't|[^ -~]))(?:{negations})",
        "spelled": rf"\b(?:{english})\b|(?<![{chinese}第百千])[{chinese}]{{1,3}}"
        "(?=[次个天秒周张条台]|分钟|小时)",
        "amount": rf"(?<![a-uw-z0-9_./-])([0-9]{{1,15}}(?:,[0-9]{{3}}|[.:][0-9]+){{0,5}})"
        rf"(?:[ -]?({units}))?(?![a-z0-9_])",
    }
    return re.compile(patterns[name].replace(r"\b", r"(?a:\b)"))
