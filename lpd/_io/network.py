"""HTTP requests and certificate checks, for cameras and for publishing."""

from __future__ import annotations

import http.client
import math
import socket
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any, Callable
from urllib.parse import quote

from ..errors import OptionError, VideoError
from .addresses import split_url, without_login
from .login import Login

FAILURES = OSError, ValueError, http.client.HTTPException
_PARTIAL_CHAIN = 0x80000  # ssl.VERIFY_X509_PARTIAL_CHAIN, from Python 3.10


@lru_cache(maxsize=4)
def tls_context(ca: str | None, insecure: bool = False) -> ssl.SSLContext:
    """Trusts the system's authorities, and those in the file `ca`."""
    context = ssl.create_default_context()
    if insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    elif ca:
        # The file may hold a camera's own certificate, or a home-made authority that lacks some extensions.
        context.verify_flags = (context.verify_flags | _PARTIAL_CHAIN) & ~ssl.VERIFY_X509_STRICT
        try:
            context.load_verify_locations(ca)
        except OSError as error:
            cause = "it holds no certificate in PEM form" if isinstance(error, ssl.SSLError) else error.strerror
            raise OptionError(f"--ca {ca}: {cause}") from None
    return context


def connect(url: str, ca: str | None, insecure: bool, timeout: float) -> socket.socket:
    """To an rtsp:// or rtsps:// camera."""
    parts = split_url(url)
    if parts.scheme == "rtsp":
        return socket.create_connection((parts.hostname, parts.port or 554), timeout)
    with socket.create_connection((parts.hostname, parts.port or 322), timeout) as connection:
        return tls_context(ca, insecure).wrap_socket(connection, server_hostname=parts.hostname)


def check_certificate(url: str, ca: str | None, timeout: float) -> str | None:
    """Shakes hands with an rtsps:// camera, and returns the file of the authorities to trust."""
    try:
        connect(url, ca, False, timeout).close()
    except FAILURES as error:
        raise VideoError(describe(error, insecure_helps=True)) from None
    return ca or ssl.get_default_verify_paths().cafile


def describe(error: BaseException, insecure_helps: bool = False) -> str:
    if isinstance(error, urllib.error.HTTPError):
        return f"the server returned {error.code} {error.reason}"
    cause = error.reason if isinstance(error, urllib.error.URLError) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        advice = "give its certificate or its authority's with --ca FILE"
        advice += ", or --insecure to check none" if insecure_helps else ""
        return f"the certificate is not trusted ({cause.verify_message.rstrip('.')}): {advice}"
    return getattr(cause, "strerror", None) or str(cause) or type(cause).__name__


class _Timely(urllib.request.AbstractHTTPHandler):
    """Sends nothing after its deadline, however long the name's look-up, the connection and the login took."""

    deadline = math.inf

    def do_open(self, http_class: Any, req: Any, **settings: Any) -> Any:  # type: ignore[override]
        def connection(*arguments: Any, **more: Any) -> Any:
            made = http_class(*arguments, **more)
            if self.deadline < math.inf:
                made.connect = partial(self._connect, made, made.connect)
            return made

        return super().do_open(connection, req, **settings)

    def _connect(self, connection: Any, connect: Callable[[], None]) -> None:
        connect()
        left = round(1000 * (self.deadline - time.monotonic()))
        if left <= 0:
            raise TimeoutError("it is too late")
        if hasattr(socket, "TCP_USER_TIMEOUT"):  # nor does the system send it again later
            connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, left)


class _Http(_Timely, urllib.request.HTTPHandler):
    pass


class _Https(_Timely, urllib.request.HTTPSHandler):
    pass


class Client:
    """Speaks HTTP and HTTPS only, and gives the password in `url` to that host and port only."""

    def __init__(self, url: str, ca: str | None, insecure: bool, timeout: float, posts: bool = False) -> None:
        parts, request = split_url(url), urllib.request
        self.url = without_login(url)
        self._opener, self._timeout = request.OpenerDirector(), timeout
        self._senders = _Http(), _Https(context=tls_context(ca, insecure))
        handlers = [request.ProxyHandler(), *self._senders, request.HTTPCookieProcessor()]
        handlers += [request.HTTPDefaultErrorHandler(), request.HTTPErrorProcessor(), request.UnknownHandler()]
        handlers += [] if posts else [request.HTTPRedirectHandler()]  # a redirected POST would lose its body
        if parts.username or parts.password:
            handlers.append(login := Login(url))
            if posts:  # a webhook seldom asks first
                self._opener.addheaders.append(("Authorization", login.basic))
        for handler in handlers:
            self._opener.add_handler(handler)

    def open(self, url: str, headers: Mapping[str, str], body: bytes | None = None, deadline: float = math.inf) -> Any:
        """`deadline` is by time.monotonic()."""
        for sender in self._senders:
            sender.deadline = deadline
        request = urllib.request.Request(quote(url, "%/:=&?~#+!$,;'@()*[]"), body, dict(headers))
        try:
            return self._opener.open(request, timeout=self._timeout)
        except urllib.error.HTTPError as error:
            if error.fp:
                error.close()
            raise
