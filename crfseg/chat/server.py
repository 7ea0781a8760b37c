"""Asking a chat-completions server, at the one address that the user named."""

import os
import re
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..errors import CrfsegError, InputError

KEY_VARIABLE = "CRFSEG_LLM_KEY"
INSTRUCTIONS = (
    "你是古籍整理專家。為用戶給出的文言文加上新式標點：，。、；：？！以及引號「」『』和書名號《》。"
    "每行是一段，保持分行。不要增刪或改動任何字，不要轉換繁簡，不要翻譯或解釋，只輸出標點後的文字。"
)
# The library adds headers from other programs' variables, and those may hold their keys.
_SENT_HEADERS = {
    "accept",
    "accept-encoding",
    "content-length",
    "content-type",
    "host",
    "user-agent",
}
_THIS_COMPUTER = re.compile(r"localhost|127(\.\d+){3}|::1|0\.0\.0\.0")


class ServerError(CrfsegError):
    """The server will answer no request, so the run stops."""


class Reply(NamedTuple):
    text: str = ""
    is_cut_short: bool = False
    failure: str = ""  # why there is no answer


class Server:
    def __init__(self, model: str, url: str) -> None:
        try:
            parts = urlsplit(url)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address:
            raise InputError("--llm-url takes an address such as http://localhost:11434/v1")
        if parts.username or parts.password or parts.query:
            raise InputError(f"--llm-url must hold no key or query: put the key in {KEY_VARIABLE}")
        self.model, self.url = model, url.rstrip("/").removesuffix("/chat/completions")
        self._is_here = bool(_THIS_COMPUTER.fullmatch(parts.hostname or ""))
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError(f"{KEY_VARIABLE} holds characters that no key has")
        self._openai = _library()

    def ask(self, text: str) -> Reply:
        """The library retries what is worth retrying, and has the time-outs."""
        openai = self._openai
        messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": text}]
        try:
            answer = self._client.chat.completions.create(model=self.model, messages=messages)
            choice = answer.choices[0]
            content = choice.message.content
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            wrong = (
                f"refused the key in {KEY_VARIABLE}"
                if self._key
                else f"wants a key in {KEY_VARIABLE}"
            )
            raise ServerError(f"{self.url} {wrong} (status {error.status_code})") from None
        except openai.NotFoundError:
            hint = "" if self.url.endswith("/v1") else "; most addresses end in /v1"
            raise ServerError(f"{self.url} has no model {self.model} (status 404){hint}") from None
        except openai.APIStatusError as error:
            return Reply(failure=f"got status {error.status_code}")
        except openai.APITimeoutError:
            return Reply(failure="timed out")
        except openai.APIConnectionError:
            return Reply(failure="found no connection")
        except openai.APIError, ValueError, LookupError, TypeError, AttributeError:
            return Reply(failure="got something other than a chat completion")
        content = content if isinstance(content, str) else ""
        # Answers are stored, and a server could repeat the key in one.
        content = content.replace(self._key, "") if self._key else content
        return Reply(content, getattr(choice, "finish_reason", None) == "length")

    @cached_property
    def _client(self) -> Any:
        # Neither a redirect nor, for this computer, a proxy may take the text to another address.
        http = self._openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=not self._is_here,
            event_hooks={"request": [self._with_own_headers]},
        )
        return self._openai.OpenAI(base_url=self.url, api_key="unused", http_client=http)

    def _with_own_headers(self, request: Any) -> None:
        for name in set(request.headers) - _SENT_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"


def _library() -> Any:
    try:
        import openai
    except ModuleNotFoundError:
        raise InputError(
            '--llm needs the openai package: in a clone, pip install ".[llm]"'
        ) from None
    return openai
