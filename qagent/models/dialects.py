"""Which of OpenAI's APIs a server is asked on. A gateway to OpenAI's models says so by refusing the first."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from qagent.models.chat_completions import ChatConversation
from qagent.models.failures import ProviderError, ProviderUnusable
from qagent.models.protocol import Tool, Turn
from qagent.models.provider import ProviderConversation, ProviderEndpoint, ProviderReply
from qagent.models.responses import ResponsesConversation

# The first two are Chat Completions, by the name of its limit. Ollama ignores the newer name.
_DIALECTS = ("max_tokens", "max_completion_tokens", "/responses")
# Also with a region in front.
_OPENAI_HOST = re.compile(r"(\w+\.)?api\.openai\.com")


def first_dialect(base_url: str | None) -> str:
    is_openai = not base_url or _OPENAI_HOST.fullmatch(urlsplit(base_url).hostname or "")
    return _DIALECTS[-1 if is_openai else 0]


class OpenAIConversation:
    def __init__(
        self, endpoint: ProviderEndpoint, name: str, system: str, tools: Sequence[Tool], dialects: dict[str, str]
    ) -> None:
        """`dialects` has the one that each model has answered in, and is shared by a command's conversations."""
        if not (endpoint.api_key or endpoint.base_url):
            raise ProviderUnusable('there is no key. Set OPENAI_API_KEY or "model.api_key"')
        self._opening = endpoint, name, system, tools
        self._name, self._dialects = name, dialects
        self._dialect = dialects.get(name) or first_dialect(endpoint.base_url)
        self._conversation: ProviderConversation | None = None

    async def ask(self, turn: Turn) -> ProviderReply:
        if self._conversation:
            return await self._conversation.ask(turn)
        conversation = self._open()
        try:
            answer = await conversation.ask(turn)
        except ProviderError as error:
            later = _DIALECTS[_DIALECTS.index(self._dialect) + 1 :]
            if not (named := [dialect for dialect in later if dialect in error.said]):
                raise
            self._dialect = named[-1]
            return await self.ask(turn)
        self._conversation, self._dialects[self._name] = conversation, self._dialect
        return answer

    def _open(self) -> ProviderConversation:
        if self._dialect == _DIALECTS[-1]:
            return ResponsesConversation(*self._opening)
        return ChatConversation(*self._opening, limit_key=self._dialect)
