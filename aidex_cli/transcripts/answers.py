"""A credential given in answer to the agent's question. Nothing in the answer itself says what it is."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aidex_cli.transcripts.conversation import Turn

Redact = Callable[[str], str]

# A question comes at the end of the agent's turn, and its answer at the start of the user's.
_QUESTION, _ANSWER = 300, 300
# Compiled on first use: a listing seldom needs them.
_CREDENTIAL = (
    r"(?ai)pass(?:word|phrase|code)|\b(?:token|secret|key|credentials?|pin|otp)\b|_(?:key|token|secret)\b"
    r"|密码|口令|密钥|秘钥|令牌|验证码"
)
_ASKING = r"(?ai)\?|\b(?:need|provide|paste|send|give|share|enter|tell|supply)\b|[？请吗]|需要|提供|告诉"
_WORD = r"[!#-&(-+\--_a-~]{4,}(?<![.:)])"


def _asks(turn: "Turn") -> bool:
    ending = turn.text[-_QUESTION:]
    return bool(turn.role != "user" and re.search(_CREDENTIAL, ending) and re.search(_ASKING, ending))


def mark(turns: list["Turn"], asked: bool = False) -> bool:
    """Mark the answers. `asked` is whether one was awaited before these turns; the result, after them."""
    for at, turn in enumerate(turns):
        if turn.role == "user" and (_asks(turns[at - 1]) if at else asked):
            turns[at] = turn._replace(answers=True)
    return _asks(turns[-1]) if turns else asked


def redacted(turn: "Turn", redact: Redact, most: int | None = None) -> str:
    """The turn's first `most` characters. An answer's words are judged as if `password` stood before each."""
    text = redact(turn.text[:most])
    if not turn.answers:
        return text

    def judged(word: re.Match[str]) -> str:
        if word.start() > _ANSWER:
            return word[0]
        # A word that is the whole answer need not look odd.
        leads = ("password ", "the password is ") if word[0] == text else ("password ",)
        found = (redact(lead + word[0]).removeprefix(lead) for lead in leads)
        return next((each for each in found if each != word[0]), word[0])

    return re.sub(_WORD, judged, text)
