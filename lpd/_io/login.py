"""Answers an HTTP server's request for a password."""

from __future__ import annotations

import re
import urllib.request
from base64 import b64encode
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from .addresses import split_url, without_login


class Login(urllib.request.BaseHandler):
    """Gives the password in `url` to its scheme, host and port only. It tries once, since cameras lock guessers out."""

    def __init__(self, url: str) -> None:
        parts = split_url(url)
        self._origin = _origin(url)
        self._user, self._password = unquote(parts.username or ""), unquote(parts.password or "")
        self.basic = "Basic " + b64encode(f"{self._user}:{self._password}".encode()).decode()

    def http_error_401(self, request: Any, response: Any, _code: int, _reason: str, headers: Any) -> Any:
        offers = challenges(headers.get_all("WWW-Authenticate", []))
        answers = getattr(request, "answers", 0)
        is_stale = any(re.search(r'(?i)\bstale="?true', offer) for offer in offers)  # only the nonce was wrong
        if _origin(request.full_url) != self._origin or answers > is_stale or not offers:
            return None
        response.close()
        answer = self._answer(request, offers)
        if answer == request.get_header("Authorization"):
            return None
        request.answers = answers + 1
        request.add_unredirected_header("Authorization", answer)
        return self.parent.open(request, timeout=request.timeout)

    def _answer(self, request: Any, offers: list[str]) -> str:
        for offer in offers:
            if offer.lower().startswith("digest ") and (answer := self._digest(request, offer)):
                return answer
        if any(offer.lower().startswith("basic") for offer in offers):
            return self.basic
        raise ValueError(f"the server asks for a login that lpd cannot give ({kind_of(offers[0])}): allow Digest in it")

    def _digest(self, request: Any, offer: str) -> str | None:
        import httpx  # urllib's own Digest knows too few variants

        asked = httpx.Request(request.get_method(), request.full_url)
        steps = httpx.DigestAuth(self._user, self._password).auth_flow(asked)
        refusal = httpx.Response(401, headers={"WWW-Authenticate": offer}, request=next(steps))
        with suppress(KeyError, ValueError, NotImplementedError, httpx.ProtocolError):  # a variant that it lacks
            return steps.send(refusal).headers["Authorization"]
        return None


def challenges(headers: list[str]) -> list[str]:
    """One header may hold several."""
    split = (re.split(r"(?i),\s*(?=(?:Basic|Bearer|Digest|Negotiate|NTLM)(?:\s|,|$))", header) for header in headers)
    return [offer.strip(" ,") for offers in split for offer in offers if offer.strip(" ,")]


def kind_of(challenge: str) -> str:
    """Such as "Digest SHA-256 auth"."""
    settings = re.findall(r'(?i)\b(?:algorithm|qop)="?([\w-]+(?:, ?auth[\w-]*)?)', challenge)
    return " ".join([challenge.split()[0], *settings])[:60]


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(without_login(url))
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
