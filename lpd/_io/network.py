"""HTTP requests and certificate checks, for cameras and for publishing."""

from __future__ import annotations

import http.client
import socket
import ssl
import urllib.error
import urllib.request
from base64 import b64encode
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from ..errors import OptionError, VideoError

FAILURES = OSError, ValueError, http.client.HTTPException


@lru_cache(maxsize=4)
def tls_context(ca: str | None, insecure: bool = False) -> ssl.SSLContext:
    """Trusts the system's authorities, and those in the file `ca`."""
    context = ssl.create_default_context()
    if insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    elif ca:
        try:
            context.load_verify_locations(ca)
        except OSError as error:
            cause = "it holds no certificate in PEM form" if isinstance(error, ssl.SSLError) else error.strerror
            raise OptionError(f"--ca {ca}: {cause}") from None
    return context


def check_certificate(url: str, ca: str | None, timeout: float) -> str | None:
    """Shakes hands with an rtsps:// camera, and returns the file of the authorities to trust."""
    try:
        parts = urlsplit(url)
        with socket.create_connection((parts.hostname, parts.port or 322), timeout) as connection:
            tls_context(ca).wrap_socket(connection, server_hostname=parts.hostname).close()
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


class Client:
    """Speaks HTTP and HTTPS only, and gives the password in `url` to that host and port only."""

    def __init__(self, url: str, ca: str | None, insecure: bool, timeout: float, posts: bool = False) -> None:
        parts, request = urlsplit(url), urllib.request
        host = parts.netloc.rpartition("@")[2]
        self.url = parts._replace(netloc=host).geturl()
        self._opener, self._timeout = request.OpenerDirector(), timeout
        handlers = [request.ProxyHandler(), request.HTTPHandler(), request.HTTPCookieProcessor()]
        handlers += [request.HTTPDefaultErrorHandler(), request.HTTPErrorProcessor(), request.UnknownHandler()]
        handlers += [request.HTTPSHandler(context=tls_context(ca, insecure))]
        handlers += [] if posts else [request.HTTPRedirectHandler()]  # a redirected POST would lose its body
        passwords = request.HTTPPasswordMgrWithDefaultRealm()
        self._digest = request.HTTPDigestAuthHandler(passwords)
        if parts.username:
            user, password = unquote(parts.username), unquote(parts.password or "")
            # Without its port, an https:// host's password would be given to http:// there too.
            port = "" if parts.port else ":443" if parts.scheme == "https" else ":80"
            passwords.add_password(None, f"{parts.scheme}://{host}{port}/", user, password)
            if posts:  # a webhook seldom asks first
                login = b64encode(f"{user}:{password}".encode()).decode()
                self._opener.addheaders.append(("Authorization", f"Basic {login}"))
            handlers += [self._digest, request.HTTPBasicAuthHandler(passwords)]
        for handler in handlers:
            self._opener.add_handler(handler)

    def open(self, url: str, headers: Mapping[str, str], body: bytes | None = None) -> Any:
        request = urllib.request.Request(quote(url, "%/:=&?~#+!$,;'@()*[]"), body, dict(headers))
        self._digest.reset_retry_count()  # urllib counts a server's failures as wrong passwords, and gives up for ever
        try:
            return self._opener.open(request, timeout=self._timeout)
        except urllib.error.HTTPError as error:
            if error.fp:
                error.close()
            raise
