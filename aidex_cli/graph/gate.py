"""The quality gate: what is true only of this moment is not knowledge."""

import re
from functools import cache

# A fact with one of these states a rule, a reason or a habit, and is kept whatever else it holds.
_RULE = (
    r"\b(?:must|mustn't|never|always|should|shouldn't|shall|cannot|can't|don't|do not|only|because|since"
    r"|so that|in order to|reasons?|due to|caused by|root cause|rules?|conventions?|policy|constraints?"
    r"|decided|decision|requires?|required|needs? to|forbidden|not allowed|responsible|owns|architecture"
    r"|by design|avoid|if|when|whenever|unless|until|before|every|each|automatically|triggers?|means"
    r"|indicates|pinned|workaround|breaks|broke|introduced|regression|e\.g|for example|such as|looks? like"
    r"|format|pattern|follows?)\b"
    r"|\b(?:after|once|whether|while|as soon as|that) (?:the |an? |all |its )*"
    r"(?:pods?|build|pipeline|ci|deploy|rollout|tests?|it)"
    "|(?:成功|通过|就绪|正常|合入|running)[ 之以]?[后时则即才就]"
    "|约定|约束|必须|不能|不允许|不得|不要|禁止|规则|规范|流程|架构|职责|负责|决策|决定|原因|因为|由于|为了|自动|如果"
    "|需要|应当|每次|只能|只有|才能|才会|否则|导致|表示|说明|例如|格式|时[，,]"
)

_HASH = r"\b(?=[0-9a-f]*[0-9])(?=[0-9a-f]*[a-f])[0-9a-f]{7,40}\b"
_GIT = r"\b(?:commit(?:s|ted)?|push(?:ed)?|merged?|cherry-pick(?:ed)?|rebased?|head)\b|提交|合入|已推送"

# "Tests are passing" is a status, and "tests are passing a clock" is not.
_CLAUSE_ENDS = r"(?= *(?:$|[.,;:!(-]| (?:on|in|at|for|and|after|again|now|today|yesterday|successfully)\b))"

# What a fact is a snapshot of, and the patterns that must all occur in it.
_SNAPSHOTS = (
    ("an image tag", r"\d\.\d+\.\d+-(?:alpha|beta|stable|rc|dev|snapshot)-[0-9a-f]{6}|@sha256:[0-9a-f]{12}"),
    (
        "a build id",
        r"(?:\b(?:pipeline|build|job|run)(?: id| number)?(?: is| was)?|流水线|构建号?)"
        r" ?[#:：]? ?\d{5,}\b(?! [a-z]+[^sa]s\b)",
    ),
    ("a build id", r"(?:\b(?:pipeline|build|job|run)|流水线|构建) ?#\d+"),
    ("a commit", _HASH, _GIT),
    (
        "a pod's status",
        r"\bpods?\b",
        r"\b(?:is|are|was|were|status:?(?: is)?|state:?(?: is)?) (?:all |now |currently |still |in )*"
        r"(?:running|pending|ready|terminating|evicted|crashloopbackoff|imagepullbackoff|oomkilled)\b"
        r"(?! (?:as|with|on))"
        r"|状态[为是]|运行正常|已就绪|已重启",
    ),
    ("a pod's address", r"\b(?:pod|container) ip\b.{0,30}\d+\.\d+\.\d+\.\d+"),
    (
        "the status of a build or a release",
        r"\b(?:build|pipeline|ci|deploy(?:ment)?|rollout|tests?) (?:has |have |just |all |now )*"
        r"(?:succeeded|passed|finished|completed"
        r"|(?:is|are) (?:now |currently |all )?(?:green|passing)|(?:was|is) successful)"
        + _CLAUSE_ENDS +
        r"|\b(?:current|latest|final) (?:image|commit|build)(?: tag| id)? is \S*\d"
        r"|\b(?:has been|have been|was|just|successfully) "
        r"(?:scaled (?:up|down|out|to)|pushed to|redeployed"
        r"|merged (?:in)?to (?:main|master|develop|release|\w+/\w+))\b"
        r"|^(?:scaled (?:up|down|out|to)|pushed to|merged into)\b"
        "|已扩容|已缩容|已推送远程|已推送到|已合入|最终提交为|最新提交为|当前镜像为"
        "|构建成功|部署成功|发布成功|流水线已?通过",
    ),
)  # fmt: skip

_HEDGE = (
    r"\b(?:maybe|probably|might|perhaps|possibly|presumably|apparently|seems?"
    r"|i think|i guess|i believe|not sure)\b"
    "|(?<![不尽])可能|大概|也许|或许|好像|似乎|应该是|估计是|不确定"
)


def refusal(text: str) -> str | None:
    """Why `text` is not worth keeping, if it is not."""
    lowered = text.lower()
    for what, *patterns in _SNAPSHOTS:
        if all(_compiled(pattern).search(lowered) for pattern in patterns):
            if _compiled(_RULE).search(lowered):
                return None
            return f"It is a snapshot of {what}, soon out of date. State the lasting rule or reason instead."
    return None


def hedge(text: str) -> str | None:
    """The word that makes `text` a guess."""
    found = _compiled(_HEDGE).search(text.lower())
    return found[0] if found else None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # ASCII, so that a word ends where Chinese text begins.
    return re.compile(pattern, re.ASCII)
