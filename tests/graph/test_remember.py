from concurrent.futures import ThreadPoolExecutor

import pytest

from aidex_cli.graph import conflicts, gate
from tests.graph.knowledge import edge, of_type, recall, recalled, remember, tell


def test_spellings_and_a_declared_alias_are_one_entity(aidex):
    remember(aidex, "OrderService", "Owns orders", "--alias", "订单服务", "--type", "Service")
    remember(aidex, "order-service", "Uses cents")
    remember(aidex, "订单服务", "订单号不能重复")
    got = aidex("graph", "get", "ORDER_SERVICE")
    [entity] = of_type(got, "entity")
    assert (entity["name"], entity["kind"]) == ("OrderService", "service")
    assert "订单服务" in entity["aliases"]
    assert of_type(got, "fact", "text") == ["Owns orders", "Uses cents", "订单号不能重复"]


def test_declaring_an_alias_joins_two_known_entities_and_can_be_undone(aidex):
    remember(aidex, "订单服务", "订单号不能重复")
    remember(aidex, "OrderService", "Owns orders")
    reply = aidex("graph", "remember", "OrderService", "Uses cents", "--alias", "订单服务")
    assert of_type(reply, "merged") == [{"type": "merged", "entity": "订单服务", "into": "OrderService"}]
    assert len(of_type(aidex("graph", "get", "订单服务"), "fact")) == 3
    aidex("curate", "undo")
    assert of_type(aidex("graph", "get", "订单服务"), "fact", "text") == ["订单号不能重复"]


@pytest.mark.parametrize(
    ("one", "other", "label"),
    [("release/2.1", "release/3.0", "发布分支"), ("orders/utils.py", "billing/utils.py", "utils.py")],
)
def test_a_shared_label_merges_nothing_and_is_reported(aidex, one, other, label):
    remember(aidex, one, "First", "--alias", label)
    [refusal] = of_type(aidex("graph", "remember", other, "Second", "--alias", label), "unmerged")
    assert (refusal["alias"], refusal["entity"], refusal["other"]) == (label, other, one)
    assert of_type(aidex("graph", "get", other), "fact", "text") == ["Second"]
    assert of_type(aidex("graph", "get", label), "entity", "name") == [one, other]
    assert "Name one" in aidex("curate", "delete", label, status=2).error


def test_a_shared_label_merges_nothing_although_it_is_a_name(aidex):
    remember(aidex, "Redis", "Runs in a cluster")
    remember(aidex, "Cache", "Holds sessions", "--alias", "Redis")
    assert of_type(aidex("graph", "remember", "Queue", "Holds jobs", "--alias", "Redis"), "unmerged")
    assert of_type(aidex("graph", "get", "Queue"), "fact", "text") == ["Holds jobs"]


def test_a_relation_to_an_unknown_entity_is_kept(aidex):
    aidex("graph", "relate", "Checkout", "calls", "支付服务")
    remember(aidex, "PaymentService", "Charges cards", "--alias", "支付服务")
    got = aidex("graph", "get", "PaymentService")
    assert of_type(got, "relation", "from") == ["Checkout"]
    assert of_type(got, "fact", "text") == ["Charges cards"]


def test_labels_fold_across_languages_synonyms_and_inverses(aidex):
    tell(aidex, edge("A", "calls", "B"), edge("A", "调用接口", "B"), edge("B", "Called By", "A"))
    [relation] = of_type(aidex("graph", "get", "A"), "relation")
    assert (relation["from"], relation["label"], relation["evidence"]) == ("A", "calls", ["调用接口"])
    assert "forward only" in aidex("graph", "relate", "A", "admires", "B").warnings[0]
    assert "one entity" in aidex("graph", "relate", "A", "calls", "a", status=2).error


def test_saying_it_again_combines_the_claims(aidex):
    first = remember(aidex, "Cart", "Holds items", "--state", "candidate", "--evidence", "cart.py")
    again = remember(aidex, "cart", "holds items.", "--confidence", "0.9", "--evidence", "a test")
    assert (first["new"], again["new"], again["id"]) == (True, False, first["id"])
    [fact] = of_type(aidex("graph", "get", "Cart"), "fact")
    assert (fact["state"], fact["confidence"]) == ("asserted", 0.9)
    assert set(fact["evidence"]) == {"cart.py", "a test"}
    assert fact["other_sources"] == [first["source"]]


def test_a_near_duplicate_is_kept_and_pointed_out(aidex):
    text = "Refunds go back to the card that paid for the order within five days"
    first = remember(aidex, "Refunds", text)
    assert remember(aidex, "Refunds", text.replace("five", "five working"))["similar_to"] == first["id"]
    assert len(recalled(aidex, "Refunds")) == 2


def test_the_reply_names_each_refused_fact(aidex):
    reply = aidex("graph", "remember", "Api", "Pipeline #482913 passed", "Probably slow", "Owns routing")
    [refused] = of_type(reply, "refused")
    assert refused["text"] == "Pipeline #482913 passed"
    assert "build id" in refused["reason"]
    assert "probably" in reply.warnings[0]
    assert sorted(recalled(aidex, "Api")) == ["Owns routing", "Probably slow"]


def test_nothing_is_stored_when_every_fact_is_refused(aidex):
    assert "Pod 状态为 Running" in aidex("graph", "remember", "Api", "Pod 状态为 Running", status=2).error
    aidex("graph", "get", "Api", status=1)


@pytest.mark.parametrize(
    "text",
    [
        "Deployed image 2.4.1-beta-9f3a1c7 to staging",
        "pipeline 1234567 is green",
        "Build id 20481 finished",
        "Fix pushed in commit a1b2c3d",
        "Pod order-7d9f is Running",
        "The pod status is CrashLoopBackOff",
        "All 3 pods are running",
        "Build succeeded",
        "Scaled up to 5 replicas",
        "Pod IP is 10.42.0.17",
        "Build 4521 is green",
        "Deployment scaled to 5 replicas",
        "Pod order-svc-5f7c is Running since 10:02",
        "已扩容到 5 个副本",
        "最终提交为 a1b2c3d",
        "已合入 release/2.1",
        "构建成功",
        "CI is red right now",
        "Pushed the retry fix for slow checkout callbacks in commit a1b2c3d",
        "订单服务的超时修复已推送远程",
    ],
)
def test_snapshots_are_refused(text):
    assert gate.refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never deploy 2.4.1-beta-9f3a1c7 because it corrupts carts",
        "Commit a1b2c3d introduced the double charge",
        "A release is tagged after the build succeeded",
        "Traffic shifts once the pod is ready",
        "The readiness probe reports whether the pod is ready",
        "Pods are running as a non-root user",
        "The job 50000 rows limit comes from Stripe",
        "The pipeline processes 100000 rows a minute",
        "Tests are passing a fake clock to the scheduler",
        "The build completed event carries the artifact list",
        "The billing module was merged into payments to share one ledger",
        "Image tags follow 1.2.3-beta-abc123",
        "push 后自动触发构建，构建成功即发布",
        "必须等 Pod 状态为 Running 再切流量",
        "构建成功后发送飞书通知",
        "Use commit a1b2c3d of libfoo: later ones leak memory",
        "Vendored libfoo stays at commit a1b2c3d4",
        "Pin the base image by digest @sha256:0123456789abcdef",
        "The job 86400 second lock guards the nightly sync",
        "A pod is ready after both probes pass",
        "Health check treats a pod that is pending as down",
        "Pods are evicted at 90% disk usage",
        "Tests passed in CI can still fail on Windows",
        "The HEAD request returns ETag 5d41402abc4b",
        "订单提交接口的幂等键是 a1b2c3d4 这样的十六进制串",
        "已合入的分支会被机器人删除",
        "Commit a1b2c3d removed the legacy endpoint for old clients",
        "Commits are signed with ed25519",
        "Pods are ready about 90 s after start: the JVM warms slowly",
        "The worker pod was OOMKilled at 512Mi, so the limit is 1Gi",
        "Windows build 19041 is the oldest we support",
        "Job #2 in the nightly workflow uploads the coverage",
        "构建成功不代表测试通过",
        "部署成功率是核心指标",
        "已扩容的节点不参与缩容",
    ],
)
def test_a_rule_is_never_dropped(text):
    assert gate.refusal(text) is None


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        ("Presale items may be oversold", "Presale items must not be oversold", "negation"),
        ("Retries failed calls", "Does not retry failed calls", "negation"),
        ("Caching is enabled", "Caching is disabled", "negation"),
        ("It can refund twice", "It can't refund twice", "negation"),
        ("预售商品允许超卖", "预售商品不允许超卖", "negation"),
        ("需要登录", "无需登录", "negation"),
        ("The timeout is 30 s", "The timeout is 60 s", "value"),
        ("Request timeout is 30s", "Request timeout is 2 minutes", "value"),
        ("Gateway calls time out after 30 seconds", "Gateway calls time out after 60 s", "value"),
        ("Callbacks time out after 30 s", "The callback timeout is 60 s", "value"),
        ("Timeout is 30 s for the gateway", "Uses a 60 s gateway timeout", "value"),
        ("It has a cache", "It does not have a cache", "negation"),
        ("Orders calls Pay", "Pay does not call Orders", None),
        ("Listens on port 8080", "Listens on port 9090", "value"),
        ("Retries three times", "Retries 5 times", "value"),
        ("超时时间为 30 秒", "超时时间是60秒", "value"),
        ("Uses Postgres 14", "Uses Postgres 16", "value"),
        ("使用 MySQL 5.7", "使用 MySQL 8.0", "value"),
        ("超时时间是三十秒", "超时时间是60秒", "value"),
        ("Supports up to 100 connections", "Supports up to 500 connections", "value"),
        ("Must not exceed 5 MB", "Must not exceed 9 MB", "value"),
        ("The job runs at 02:00", "The job runs at 03:30", "value"),
        ("Caching is on", "Caching is off", "negation"),
        ("已启用缓存", "未启用缓存", "negation"),
        ("必须加锁", "不要加锁", "negation"),
        ("Uses RFC 7519", "Uses RFC 6749", None),
        ("Port 80 is open", "Port 443 is open", None),
        ("v1 requires auth", "v2 requires auth", None),
        ("Retries on 502 errors", "Retries on 503 errors", None),
        ("Can run with Docker", "Can run without Docker", None),
        ("The timeout is not 30 s", "The timeout is not 60 s", None),
        ("The timeout is 60 s", "The timeout is 1 minute", None),
        ("The read timeout is 30 s", "The write timeout is 60 s", None),
        ("Step 1 takes 5 s", "Step 2 takes 9 s", None),
        ("Supports Python 3.11", "Supports Python 3.12", None),
        ("Returns 404 for a missing order", "Returns 409 for a paid order", None),
        ("Never logs tokens", "Does not log tokens", None),
    ],
)
def test_which_facts_conflict(one, other, reason):
    assert conflicts.opponents([one, other]).get(0, (0, None))[1] == reason
    assert not reason or conflicts.topic_of(one) == conflicts.topic_of(other)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('{"name": "B", "facts": ["cut', "not valid JSON"),
        ("just words", "not valid JSON"),
        ("7", "must be a JSON object"),
        ('{"facts": ["x"]}', "name is missing"),
        ('{"name": "B", "facts": "x"}', "facts must be a list"),
        ('{"name": "B", "facts": ["x", 3]}', "facts[1] must be text"),
        ('{"name": "B", "fact": ["x"]}', "Did you mean facts"),
        ('{"name": "B", "facts": ["\\ud800"]}', "surrogate"),
        ('{"name": "B", "facts": [{"text": "x", "state": "sure"}]}', "facts[0].state must be one of"),
        ('{"name": "B", "facts": ["x"], "expires": "soon"}', "expires is wrong"),
        ('{"name": "B", "facts": ["x"], "confidence": NaN}', "finite"),
        ('{"name": "B", "facts": ["x"], "confidence": 30}', "at most 1"),
        ('{"name": "B", "facts": [{"text": "x", "confidence": 0}]}', "facts[0].confidence must be above 0"),
        ('{"from": "A", "label": "uses", "to": "B", "confidence": -1}', "above 0"),
        ('{"from": "A", "to": "B"}', "label is missing"),
        pytest.param('{"name": "B", "facts": ["' + "x" * 10_001 + '"]}', "longer than", id="long"),
    ],
)
def test_one_bad_line_refuses_them_all(aidex, line, named):
    error = aidex("graph", "remember", "-", stdin='{"name": "A", "facts": ["x"]}\n\n' + line, status=2).error
    assert "Line 3" in error
    assert named in error
    aidex("graph", "get", "A", status=1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lines_as_windows_saves_them(aidex, encoding):
    lines = (
        '{"name": "订单", "facts": ["不能重复扣款"]}\r\n{"from": "订单", "label": "依赖", "to": "库存"}\r\n'
    )
    aidex("graph", "remember", "-", stdin=lines.encode(encoding))
    assert recalled(aidex, "订单") == ["不能重复扣款"]


def test_records_as_jq_prints_them(aidex):
    text = '{\n  "name": "A",\n  "facts": ["One"]\n}\n[\n  {"name": "A", "facts": ["Two"]}\n]\n'
    assert of_type(aidex("graph", "remember", "-", stdin=text), "fact", "text") == ["One", "Two"]


def test_an_agent_can_send_many_entities_at_once(mcp):
    batch = [{"name": "A", "facts": ["One, with a comma"]}, edge("A", "uses", "B")]
    assert mcp("graph", action="remember", entity=batch)[-1]["source"].startswith("mcp:")
    mcp("graph", action="remember", entity="A", fact="Two, with a comma")
    texts = [record.get("text") for record in mcp("graph", action="get", entity="A")]
    assert texts == [None, "One, with a comma", "Two, with a comma", None]


def test_no_confidence_is_not_taken_for_the_default_unless_a_client_filled_it_in(aidex, mcp):
    for words in (("remember", "A", "Is doubtful"), ("relate", "A", "uses", "B")):
        assert "above 0" in aidex("graph", *words, "--confidence", "0", status=2).error
    aidex("graph", "get", "A", status=1)
    assert mcp("graph", action="remember", entity="A", fact="Is sure", confidence=0)[-1]["confidence"] == 0.85


def test_writers_at_once_lose_nothing(aidex):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda word: remember(aidex, "Shared", f"Knows {word}"), "abcdef"))
    assert len(of_type(recall(aidex, "Shared"), "fact")) == 6
    assert aidex("graph", "namespaces").record["entities"] == 1
