"""The quality gate: what is true only of this moment is not knowledge.

Dropping a rule costs more than keeping a snapshot, so a doubtful fact is kept.
"""

import re
from functools import cache

# A fact with one of these states a rule, a reason or a habit, and is kept whatever else it holds.
_RULE = (
    r"\b(?:must|mustn't|never|always|should|shouldn't|shall|can|cannot|can't|will|don't|do not|only|because"
    r"|since(?! \d)|so that|in order to|reasons?|due to|caused by|root cause|rules?|conventions?|policy"
    r"|constraints?|decided|decision|requires?|required|needs? to|forbidden|not allowed|responsible|owns"
    r"|architecture|by design|avoid|if|when|whenever|unless|until|before|every|each|automatically|triggers?"
    r"|means|indicates|pinned|vendored|stays?|workaround|breaks|broke|introduced|regression|e\.g|for example"
    r"|such as|looks? like|format|pattern|follows?"
    r"|base image|equals|forked|minimum|oldest|lacks|range|so|to save)\b"
    # An instruction, a statement about any such thing, or a condition.
    r"|^(?:use|pin|keep|revert|prefer|check|wait|ensure|make sure|treat|compare|start from|an?) "
    r"|\b(?:after|once|whether|while|as soon as|that) (?:the |an? |all |its )*"
    r"(?:pods?|build|pipeline|ci|deploy|rollout|tests?|it|is)"
    "|(?:成功|通过|就绪|正常|合入|running)[ 之以]?[后时则即才就的要率不]|已[扩缩]容的"
    "|约定|约束|必须|不能|不允许|不得|不要|禁止|规则|规范|流程|架构|职责|负责|决策|决定|原因|因为|由于"
    "|为了|自动|如果|需要|应当|每次|只能|只有|才能|才会|会被|否则|导致|表示|说明|例如|这样的|格式|时[，,]"
    "|不代表|不等于|为准|一律|引入"
)

_HASH = r"\b(?!ed25519)(?=[0-9a-f]*[0-9])(?=[0-9a-f]*[a-f])[0-9a-f]{7,40}\b"
_GIT = (
    r"\b(?:commit(?:s|ted)?|push(?:ed)?|merged?|cherry-pick(?:ed)?|rebased?|head (?:is|at))\b"
    "|提交|合入|已推送"
)

# "Tests are passing" is a status, and "tests are passing a clock" is not.
_CLAUSE_ENDS = (
    r"(?= *(?:$|[.,;:!(-])"
    r"| (?:on|in|at|for|and|after|since|again|right now|now|today|yesterday|successfully)\b)"
)

# What a fact is a snapshot of, and the patterns that must all occur in it. The first of several is a
# cheap one, so that most facts get no further.
_SNAPSHOTS = (
    ("an image tag", r"[0-9a-f]{6}", r"\d\.\d+\.\d+-(?:alpha|beta|stable|rc|dev|snapshot)-[0-9a-f]{6}"),
    ("an image tag", r"@sha256:[0-9a-f]{12}"),
    (
        "a build id",
        "pipeline|build|job|run|流水线|构建",
        r"(?:\b(?:pipeline|build|(?:job|run)(?= id| number))(?: id| number)?(?: is| was)?|流水线|构建号?)"
        r" ?[#:：]? ?\d{5,}\b(?! [a-z]+[^sa]s\b)"
        r"|(?:\b(?:pipeline|build|job|run)|流水线|构建) ?#\d+"
        r"|\b(?:pipeline|build|job|run) \d+ (?:has |is )?(?:passed|failed|succeeded|finished|green|red)\b",
    ),
    ("a commit", r"[0-9a-f]{7}", _HASH, _GIT),
    (
        "a pod's status",
        "pod|backoff",
        r"\bpods?\b|-[a-z0-9]{5} is in \w+backoff",
        r"\b(?:is|are|was|were|status:?(?: is)?|state:?(?: is)?) (?:all |now |currently |still |in )*"
        r"(?:running|pending|ready|healthy|terminating|(?:crashloop|imagepull)backoff)\b(?! (?:as|with|on))"
        r"|\b(?:was|were) (?:evicted|oomkilled)|\d/\d+ pods|\brestarted \d+ times"
        "|状态[为是]|运行正常|正在运行|已就绪|已重启",
    ),
    ("a pod's address", " ip", r"\b(?:pod|container) ip\b.{0,30}\d+\.\d+\.\d+\.\d+"),
    (
        "the status of a build or a release",
        "build|pipeline|ci |deploy|rollout|test|current|final|scaled|pushed|merged",
        r"\b(?:build|pipeline|ci|deploy(?:ment)?|rollout|tests?) (?:has |have |just |all |now )*"
        r"(?:succeeded|passed|finished|completed"
        r"|(?:is|are) (?:now |currently |all )?(?:green|red|passing|failing)"
        rf"|(?:was|is) successful){_CLAUSE_ENDS}"
        r"|\b(?:current|latest|final) (?:image|commit|build|pod)(?: tag| id)? is (?!x86|arm|amd)\S*\d"
        r"|\b(?:has been|have been|was|just|successfully) (?:scaled (?:up|down|out|to)|pushed to|redeployed"
        r"|merged (?:in)?to (?:main|master|develop|release|\w+/\w+))\b"
        r"|^(?:scaled (?:up|down|out|to)|pushed to|merged into)\b|^\S+ scaled to \d+ replicas"
        r"|^(?:all )?\d+ tests pass(?:ed)?\.?$|^(?:deployed|released) v?\d\S* to "
        r"|\b[pm]r [#!]?\d+ (?:was |is )?merged",
    ),
    (
        "the status of a build or a release",
        "已部署到|已扩容|已缩容|已推送远程|已推送到|已合入|最终提交为|最新提交为|当前镜像为"
        "|构建成功|部署成功|发布成功|流水线已?通过",
    ),
)

# A report of what was just done, or of how things stand, is a snapshot however much it says.
_REPORT = (
    r"^(?:i |we )?(?:deployed|released|pushed|committed|merged (?:in)?to|scaled|rebased|cherry-picked)\b"
    r"|\b(?:just|now|currently|current|latest|final|today|yesterday)\b|已(?!经?有)|当前|目前|最终|最新|刚"
)
# Otherwise, a fact with this many words beyond the vocabulary of status says something of its own.
_OWN_WORDS = 3
_STATUS_WORDS = (
    r"(?<!\S)[^\s\d/]*+[\d/]\S*|\b(?:an?|the|is|are|was|were|has|have|been|to|in|on|at|of|for|and|with|as|from|after|since"
    r"|all|it|new|still|again|up|down|out|ids?|ip|number|tag|status|state|pods?|containers?|images?|builds?"
    r"|pipelines?|jobs?|runs?|ci|tests?|deploy\w*|rollout|commit\w*|push\w*|merged?|cherry|picked|rebased?"
    r"|head|branch|fix\w*|changes?|scaled|replicas|restarted|times|running|pending|ready|healthy|terminating"
    r"|\w+backoff|evicted|oomkilled|green|red|pass\w*|fail\w*|succe\w+|finished|completed|staging|prod\w*"
    r"|dev|main|master|develop|origin|cluster|service|namespace|environment)\b"
    "|状态|运行|正常|正在|构建|部署|发布|成功|失败|流水线|通过|提交|合入|镜像|分支"
    "|测试|生产|环境|服务|修复|[为是的了到在]"
)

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
            if _compiled(_RULE).search(lowered) or _says_more(lowered):
                return None
            return f"It is a snapshot of {what}, soon out of date. State the lasting rule or reason instead."
    return None


def _says_more(lowered: str) -> bool:
    if _compiled(_REPORT).search(lowered):
        return False
    rest = _compiled(_STATUS_WORDS).sub(" ", re.sub(r"[!-~]+", r" \g<0> ", lowered))
    return len(re.findall("[a-z][a-z'-]+|[\u4e00-\u9fff]{2}", rest)) >= _OWN_WORDS


def hedge(text: str) -> str | None:
    """The word that makes `text` a guess."""
    found = _compiled(_HEDGE).search(text.lower())
    return found[0] if found else None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # ASCII, so that a word ends where Chinese text begins.
    return re.compile(pattern, re.ASCII)
