"""The client that every use of a language model goes through."""

import json
import threading

import pytest

from aidex_cli.core import config
from aidex_cli.search import language_model
from aidex_cli.search.language_model import Failed
from tests.llm_server import llm_server

KEY = "sk-test-0123456789"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    with llm_server() as server:
        config.put("llm.model", "small")
        config.put("llm.timeout", 120)
        config.put("llm.endpoint", server.url)
        yield server


def ask(**options):
    return language_model.configured(None).ask("system", "prompt", **options)


def test_a_key_in_the_environment_turns_nothing_on(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert language_model.configured(None) is None


@pytest.mark.parametrize("reply", ['{"a": 1}', 'Sure:\n```json\n{"a": 1}\n```', '<think>{x}</think>{"a": 1}'])
def test_the_json_is_found_in_a_reply(server, reply):
    server.answer = lambda system, prompt: reply
    assert ask() == {"a": 1}


@pytest.mark.parametrize("reply", ["", "no idea", '{"a": ', "[1]", 500])
def test_a_bad_reply_fails_after_one_request(server, reply):
    server.answer = lambda system, prompt: reply
    with pytest.raises(Failed):
        ask()
    assert len(server.requests) == 1


def test_a_slow_reply_is_given_up(server):
    over = threading.Event()
    server.answer = lambda system, prompt: over.wait(60) and {}
    with pytest.raises(Failed, match="did not answer within"):
        ask(timeout=0.3)
    over.set()


@pytest.mark.parametrize("header", ["X-Gateway-Key", "authorization", "Authorization"])
def test_an_own_endpoint_never_gets_a_providers_key(server, monkeypatch, header):
    for variable in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Team: {KEY}\n{header}: {KEY}")
    monkeypatch.setenv("AIDEX_LLM_KEY", "own")
    ask()
    assert KEY.encode() not in server.received
    assert server.received.count(b"Bearer own") == 1


@pytest.mark.parametrize("place", ["environment", "store", "keyring"])
def test_a_key_is_sent_and_never_repeated(server, monkeypatch, tmp_path, place):
    if place == "environment":
        monkeypatch.setenv("AIDEX_LLM_KEY", KEY)
    elif place == "store":
        monkeypatch.setenv("LLM_USER_PATH", str(tmp_path))
        (tmp_path / "keys.json").write_text(json.dumps({"aidex": KEY}))
    else:
        monkeypatch.setattr("keyring.get_password", lambda *entry: {("aidex", "aidex"): KEY}[entry])
    server.answer = lambda system, prompt: 401
    with pytest.raises(Failed, match="HTTP 401") as failure:
        ask()
    assert f"Bearer {KEY}".encode() in server.received
    assert KEY not in str(failure.value)


@pytest.mark.parametrize("provider", config.PROVIDERS)
def test_each_provider_gets_its_own_key(server, monkeypatch, provider):
    variable = config.PROVIDERS[provider][1]
    monkeypatch.setitem(config.PROVIDERS, provider, (server.url, variable))
    config.put("llm.endpoint", provider)
    if variable:
        monkeypatch.delenv(variable, raising=False)
        with pytest.raises(Failed, match=f"Set {variable}"):
            ask()
        monkeypatch.setenv(variable, KEY)
    assert ask() == {}
    assert (KEY.encode() in server.received) == bool(variable)


def test_a_model_that_llm_knows_needs_no_endpoint(server, monkeypatch, tmp_path):
    monkeypatch.setenv("LLM_USER_PATH", str(tmp_path))
    known = [{"model_id": "small", "model_name": "small-v2", "api_base": server.url}]
    (tmp_path / "extra-openai-models.yaml").write_text(json.dumps(known))
    config.unset("llm.endpoint")
    assert ask() == {}
    assert server.requests[0]["model"] == "small-v2"
    config.put("llm.model", "unheard-of")
    with pytest.raises(Failed, match="knows no model"):
        ask()
