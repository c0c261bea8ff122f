"""One range query: redirects, retries, and what to tell the user when it fails."""

import contextlib
import email.utils
import errno
import html
import http.client
import json
import os
import random
import re
import socket
import ssl
from dataclasses import dataclass
from time import sleep, time
from urllib.parse import urlencode, urljoin

from . import _http
from ._credentials import Credentials, origin_of
from ._errors import refusal

_MOST_REDIRECTS = 5
_FIRST_WAIT = 1  # Seconds.
_LONGEST_WAIT = 60
_MOST_QUOTED = 400  # Characters.
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_PASSING_ERRNOS = (socket.EAI_AGAIN, errno.EHOSTUNREACH, errno.ENETUNREACH)
# Prometheus says "too many samples". Servers with the same API have limits of their own, in other words.
_OVER_A_LIMIT = re.compile(
    r"too many (samples|points)|(exceed|limit).{0,60}\b(samples|chunks)\b"
    r"|samples.{0,40}exceed|maximum resolution",
    re.IGNORECASE,
)
_CHECK_URL = "check that the URL is that of Prometheus, with any path prefix"
_REMEDIES = {
    400: "check the query",
    401: "give a token or password that the server accepts",
    403: "give credentials that may run queries",
    404: _CHECK_URL,
    422: "check the query, or select fewer series by their labels",
}


@dataclass(frozen=True, slots=True)
class _Fault:
    """Returned, not raised, so that no exception that holds the server's words is chained to ours."""

    code: str
    message: str
    remedy: str
    may_pass: bool = False
    retry_after: float = 0
    is_too_large: bool = False


def _retry_after(text: str) -> float:
    if re.fullmatch("[0-9]+", text.strip()):
        return float(text)
    with contextlib.suppress(ValueError, OverflowError):
        if date := email.utils.parsedate_tz(text):
            return email.utils.mktime_tz(date) - time()
    return 0


def _is_success(body: bytes) -> bool:
    """Without parsing it, which would take longer than all the rest."""
    is_object = body[:100].lstrip().startswith(b"{") and body[-100:].rstrip().endswith(b"}")
    return is_object and re.search(rb'"status"\s*:\s*"success"', body) is not None


def _own_words(text: str) -> str:
    """The error in Prometheus's JSON, or in a proxy's JSON, HTML or text."""
    with contextlib.suppress(ValueError, RecursionError):
        found = json.loads(text)
        if isinstance(found, dict) and (said := found.get("error") or found.get("message")):
            return f"{found['errorType']}: {said}" if "errorType" in found else str(said)
    if text.lstrip().startswith("<"):
        return html.unescape(re.sub(r"(?is)<(head|script|style)\b.*?</\1>|<[^<>]*>", " ", text[:20_000]))
    return text


def _trusting(ca_file: str | os.PathLike[str] | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else str(error.strerror).lower()
    raise refusal("bad-option", f"cannot use {ca_file}: {cause}", "name a PEM file", field="ca_file")


class Server:
    def __init__(
        self, credentials: Credentials, timeout: float, retries: int, ca_file: str | os.PathLike[str] | None
    ) -> None:
        self.url = re.sub(r"/api/v1(/query(_range)?)?$", "", credentials.url)
        self._credentials, self._timeout, self._retries = credentials, timeout, retries
        if ca_file is not None and not self.url.startswith("https:"):
            raise refusal(
                "bad-option", "the URL is not HTTPS", "use https://, or leave this out", field="ca_file"
            )
        self._tls = _trusting(ca_file) if self.url.startswith("https:") else None

    def query_range(self, query: str, times: range, *, name: str, most_bytes: int) -> bytes | None:
        """None if the reply would be too large, and `times` can be split."""
        form = urlencode({"query": query, "start": times[0], "end": times[-1], "step": times.step})
        tries = 1
        while not isinstance(found := self._try(f"{self.url}/api/v1/query_range?{form}", most_bytes), bytes):
            if found.is_too_large and len(times) > 1:
                return None
            if not found.may_pass or tries > self._retries:
                message = found.message + (f" (tried {tries} times)" if tries > 1 else "")
                raise refusal(found.code, message, found.remedy, file=name)
            # Uneven, so that clients which failed together do not return together.
            back_off = _FIRST_WAIT * 2 ** min(tries - 1, 10) * random.SystemRandom().uniform(0.75, 1)
            sleep(min(max(back_off, found.retry_after), _LONGEST_WAIT))
            tries += 1
        return self._credentials.masked_data(found)

    def _try(self, url: str, most_bytes: int) -> bytes | _Fault:
        headers = {"User-Agent": "poolwright", "Accept": "application/json", **self._credentials.headers}
        for _ in range(_MOST_REDIRECTS + 1):
            try:
                response = _http.get(
                    url, headers, tls=self._tls, seconds=self._timeout, most_bytes=most_bytes
                )
                if response.status not in (301, 302, 303, 307, 308) or "Location" not in response.headers:
                    is_data = response.status == 200 and _is_success(response.body)
                    return response.body if is_data else self._refused(response)
                url = urljoin(url, response.headers["Location"])
            except _http.TooLargeError as error:
                return _too_large(str(error))
            except _http.FAILURES as error:
                return self._unanswered(error)
            if origin_of(url) != origin_of(self.url):
                # Its user and its query may hold keys that we do not know, and so cannot mask.
                place = self._quoted(re.sub(r"(?<=//)[^/]*@|[?#].*", "", self._credentials.masked(url)))
                remedy = "if that is Prometheus, give its URL; if it is a login page, give a token"
                return _Fault("prometheus-redirect", f"the server redirects to {place}", remedy)
        return _Fault("prometheus-redirect", "the server redirects without end", _CHECK_URL)

    def _quoted(self, text: str) -> str:
        """The server's words on one short line, with no secret and nothing that a terminal would obey."""
        start = self._credentials.masked(text)[:20_000]
        line = " ".join("".join(c if c.isprintable() else " " for c in start).split())
        return f'"{line[:_MOST_QUOTED]}{"..." * (len(line) > _MOST_QUOTED)}"'

    def _refused(self, response: _http.Response) -> _Fault:
        status = response.status
        text = response.body.decode(errors="replace")
        words = _own_words(self._credentials.masked(text))
        message = f"the server answered {status} {http.client.responses.get(status, '')}".rstrip()
        if status == 200:
            message += ", but not with a whole result of Prometheus"
        if words.strip():
            message += f": {self._quoted(words)}"
        if status in (400, 422, 500) and _OVER_A_LIMIT.search(text[:20_000]):
            return _too_large(message)
        if status in _PASSING_STATUSES:
            wait = _retry_after(response.headers.get("Retry-After", ""))
            remedy = "try later, or select fewer series by their labels"
            return _Fault("prometheus-error", message, remedy, may_pass=True, retry_after=wait)
        return _Fault("prometheus-error", message, _REMEDIES.get(status, _CHECK_URL))

    def _unanswered(self, error: Exception) -> _Fault:
        code, remedy = "prometheus-unreachable", "check the URL, and that the server is up"
        if isinstance(error, TimeoutError):
            remedy = "check that the server is up, or allow a longer time-out"
            return _Fault(code, f"no whole reply came in {self._timeout:g} s", remedy, may_pass=True)
        if isinstance(error, (EOFError, http.client.IncompleteRead, ssl.SSLEOFError)):
            return _Fault(code, "the reply was cut short", remedy, may_pass=True)
        if isinstance(error, ssl.SSLCertVerificationError):
            remedy = "check the host's name, or give the file of the authority that signed it"
            return _Fault(code, f"the server's certificate is not trusted: {error.verify_message}", remedy)
        if isinstance(error, ssl.SSLError):
            return _Fault(code, f"TLS failed: {error.reason}", "check that the server speaks HTTPS")
        may_pass = isinstance(error, ConnectionError) or getattr(error, "errno", None) in _PASSING_ERRNOS
        cause = self._quoted(getattr(error, "strerror", None) or str(error))
        return _Fault(code, f"the request failed: {cause}", remedy, may_pass=may_pass)


def _too_large(message: str) -> _Fault:
    remedy = "even one point in time is too much, so select fewer series by their labels"
    return _Fault("prometheus-error", message, remedy, is_too_large=True)
