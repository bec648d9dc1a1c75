"""The optional language model. Callers check for consent before they put content in a prompt."""

import json
import os
from contextlib import suppress
from typing import Any, NamedTuple

from aidex_cli.core import config
from aidex_cli.core.project import Project
from aidex_cli.search.hosted import Failed, find_key, required_key, within

__all__ = ["Failed", "LanguageModel", "configured"]

# An address of the user's own gets this key alone, never one that was meant for a provider.
_OWN_KEY = ("aidex", "AIDEX_LLM_KEY")


class LanguageModel(NamedTuple):
    name: str
    endpoint: str
    timeout: float

    def ask(self, system: str, prompt: str, timeout: float | None = None) -> dict[str, Any]:
        """The JSON object in the reply, whatever prose or fence surrounds it."""
        reply = self.text(system, prompt, timeout).rpartition("</think>")[2]
        with suppress(ValueError, RecursionError):
            found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))[0]
            return found
        raise Failed(f"{self.name} did not answer in JSON.")

    def text(self, system: str, prompt: str, timeout: float | None = None) -> str:
        import llm.default_plugins.openai_models  # noqa: F401 (slow, and no part of the time allowed)

        seconds = timeout or self.timeout

        def call() -> str:
            model, key = self._served(seconds) if self.endpoint else self._installed()
            keys = {"key": key} if key else {}
            return str(model.prompt(prompt, system=system, stream=False, **keys).text())

        return within(seconds, self.name, call)

    def _installed(self) -> tuple[Any, str | None]:
        import llm

        try:
            model = llm.get_model(self.name)
        except llm.UnknownModelError:
            raise Failed(
                f"llm knows no model {self.name}. Install its plugin, or set llm.endpoint."
            ) from None
        return model, model.needs_key and (model.key or required_key(model.needs_key, model.key_env_var))

    def _served(self, seconds: float) -> tuple[Any, str | None]:
        from llm.default_plugins.openai_models import Chat

        endpoint = self.endpoint

        class Prompt(Chat):
            def get_client(self, key: str | None, *, async_: bool = False) -> Any:
                client: Any = super().get_client
                client = client(key)
                headers = {} if endpoint == "openai" else _plain_headers(client)
                return client.with_options(timeout=seconds + 1, max_retries=0, default_headers=headers)

        if self.endpoint in config.PROVIDERS:
            address, variable = config.PROVIDERS[self.endpoint]
            key = variable and required_key(self.endpoint, variable)
        else:
            address, key = self.endpoint, find_key(*_OWN_KEY)
        model: Any = Prompt
        model = model(self.name, api_base=address)
        model.key, model.needs_key = key, key and self.endpoint
        return model, None


def _plain_headers(client: Any) -> dict[str, Any]:
    """OpenAI's client adds account ids and headers from the environment, which are no other service's."""
    from openai import omit

    listed = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    names = ["OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0].strip() for line in listed)]
    return {
        name: f"Bearer {client.api_key}" if name.lower() == "authorization" else omit
        for name in names
        if name
    }


def configured(project: Project | None) -> LanguageModel | None:
    """The model that the settings name. A key in the environment never stands in for that."""
    name = config.get("llm.model", project)
    if not name:
        return None
    return LanguageModel(name, config.get("llm.endpoint", project), config.get("llm.timeout", project))
