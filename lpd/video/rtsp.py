"""Why an RTSP camera refused FFmpeg's login."""

from __future__ import annotations

import http.client
import re
from contextlib import suppress

from .._io.addresses import without_login
from .._io.login import challenges, kind_of
from .._io.network import FAILURES, connect
from .source import STALL, Source


def login_obstacle(source: Source, knows_sha: bool) -> str | None:
    """The cause, if the camera asks for a login that FFmpeg cannot give. It is asked without a password."""
    with suppress(*FAILURES), connect(source.name, source.ca, source.insecure, STALL) as connection:
        connection.sendall(f"DESCRIBE {without_login(source.name)} RTSP/1.0\r\nCSeq: 1\r\n\r\n".encode())
        with connection.makefile("rb") as reply:
            reply.readline(1024)
            offers = challenges(http.client.parse_headers(reply).get_all("WWW-Authenticate", []))
        kinds = [kind_of(offer) for offer in offers if offer.lower().startswith("digest")]
        kind = kinds[-1] if kinds else ""  # FFmpeg heeds only the last
        if "SHA" in kind and not knows_sha:
            return (
                f"the camera asks for {kind}, which needs PyAV 19 (Python 3.12 or later): "
                "upgrade, or set the camera's Digest algorithm to MD5 alone"
            )
        if re.search(r"\b(md5|sha)|auth-int(,|$)", kind) and "auth,auth-int" not in kind.replace(" ", ""):
            return f"the camera asks for {kind}, which FFmpeg may not follow: check the password, or try Basic or HTTP"
    return None
