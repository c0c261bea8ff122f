"""A server's address and what proves who we are to it, kept apart so that only the address is ever shown."""

import base64
import html
import json
import re
from collections.abc import Iterable, Mapping
from typing import NoReturn
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

from ._errors import InputError, refusal

_MASK = "[hidden]"
# A short secret may equal a label or a part of a number by chance, and masking that would corrupt the data.
_SHORTEST_IN_DATA = 12
_SHORTEST_HEADER = 4


def _bad(option: str, message: str, remedy: str) -> InputError:
    """No message here quotes a value: one that is malformed may still hold a secret."""
    return refusal("bad-option", message, remedy, field=option)


def origin_of(url: str) -> tuple[str, str, int] | None:
    """None unless it is a well-formed HTTP or HTTPS address."""
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or not re.fullmatch("[!-~]+", url):
        return None
    return parts.scheme, parts.hostname, {"http": 80, "https": 443}[parts.scheme] if port is None else port


def _spellings(secrets: Iterable[str]) -> list[str]:
    """As a server may echo them. The longest come first, as one may hold another."""
    found = set()
    for secret in filter(None, secrets):
        in_json = json.dumps(secret)[1:-1]
        in_go = re.sub("[<>&]", lambda match: f"\\u{ord(match[0]):04x}", in_json)
        found |= {
            secret,
            in_json,
            in_go,
            in_json.replace("/", "\\/"),
            html.escape(secret),
            repr(secret)[1:-1],
        }
        found |= {quote(secret), quote(secret, safe="")}
    return sorted(found, key=lambda spelling: (-len(spelling), spelling))


def _checked(headers: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(headers, Mapping) or not all(isinstance(x, str) for x in (*headers, *headers.values())):
        raise TypeError("headers must map strings to strings")
    for name, value in headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not re.fullmatch("[ -~]*", value):
            raise _bad("headers", "a name or value has a character that HTTP forbids", "use plain ASCII")
    return {name.title(): value.strip() for name, value in headers.items()}


class Credentials:
    def __init__(self, url: str, token: str | None, headers: Mapping[str, str]) -> None:
        if not isinstance(url, str) or not isinstance(token, (str, type(None))):
            raise TypeError("url and token must be strings")
        url = url.strip()
        # An @ after a slash is the end of a password that was not encoded.
        if origin_of(url) is None or re.search("[?#]", url) or "@" in (parts := urlsplit(url)).path:
            raise _bad(
                "url",
                "this is not the address of a server",
                "write it like https://HOST:9090/PREFIX, with no ? or #, and percent-encode any password",
            )
        user_info, _, host = parts.netloc.rpartition("@")
        self.url = f"{parts.scheme}://{host}{parts.path.rstrip('/')}"  #: Safe to show.
        self.headers = _checked(headers)
        others = [value for value in self.headers.values() if len(value) >= _SHORTEST_HEADER]
        secrets = self.headers.get("Authorization", "").split()[-1:]
        if ("Authorization" in self.headers) + (token is not None) + bool(user_info) > 1:
            raise _bad(
                "token",
                "a token, a user in the URL and an Authorization header exclude each other",
                "give only one",
            )
        if token is not None:
            secrets = [token.strip()]
            if not re.fullmatch("[!-~]+", secrets[0]):
                remedy = 'give the token alone, without "Bearer"'
                raise _bad("token", "the token is empty, or has spaces or is not ASCII", remedy)
            self.headers["Authorization"] = f"Bearer {secrets[0]}"
        if user_info:
            user, _, password = user_info.partition(":")
            encoded = base64.b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
            secrets = [encoded, unquote(password or user)]  # Some services take a key as the user.
            self.headers["Authorization"] = f"Basic {encoded}"
        self._in_text = _spellings([*secrets, *others])
        self._in_data = _spellings(secret for secret in secrets if len(secret) >= _SHORTEST_IN_DATA)

    def __reduce__(self) -> NoReturn:
        raise TypeError("credentials cannot be pickled or copied")

    def masked(self, text: str) -> str:
        return re.sub("|".join(map(re.escape, self._in_text)), _MASK, text) if self._in_text else text

    def masked_data(self, data: bytes) -> bytes:
        for spelling in self._in_data:
            data = data.replace(spelling.encode(), _MASK.encode())
        return data
