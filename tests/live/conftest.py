import functools
import http.server
import os
import ssl
import subprocess
import sys
import threading
from pathlib import Path

import clips
import numpy as np
import pytest
from live.servers import Camera, make_certificate, make_signed_certificate

ROOT = Path(__file__).parents[2]


@pytest.fixture
def start(tmp_path):
    """Starts programs, and ends those still running after the test."""
    started = []

    def run(*command, env=(), **options):
        environment = {**os.environ, "PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1", "no_proxy": "*", **dict(env)}
        started.append(subprocess.Popen(list(map(str, command)), cwd=tmp_path, env=environment, **options))
        return started[-1]

    yield run
    for process in reversed(started):
        with process:
            process.kill()


@pytest.fixture
def lpd(start):
    return functools.partial(start, sys.executable, "-m", "lpd.detect", stdout=subprocess.PIPE)


@pytest.fixture(scope="session")
def waiting(scene, tmp_path_factory):
    """Two seconds of a waiting car, by the frame's width."""
    folder, rng = tmp_path_factory.mktemp("clips"), np.random.default_rng(0)
    frames = [np.minimum(scene, 247) + rng.integers(0, 8, (480, 640, 1), np.uint8) for _ in range(20)]
    larger = [frame[np.arange(600) * 4 // 5][:, np.arange(800) * 4 // 5] for frame in frames]
    return {640: clips.write(folder / "640.mp4", frames), 800: clips.write(folder / "800.mp4", larger)}


@pytest.fixture(scope="session")
def traffic(scene, tmp_path_factory):
    """Two cars that drive by."""
    return clips.write(tmp_path_factory.mktemp("clips") / "traffic.mp4", clips.traffic(scene, 2))


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    return {name: make_certificate(folder, name) for name in ("camera", "stranger")} | make_signed_certificate(folder)


@pytest.fixture
def camera(start, tmp_path, waiting, certificates):
    return Camera(start, tmp_path, waiting[640], certificates["camera"])


@pytest.fixture
def serve(tmp_path):
    """Starts an HTTP server. What `answer(request)` does not answer is served from the test's folder."""
    servers = []

    def run(answer=lambda _: False, certificate=None):
        class Handler(http.server.SimpleHTTPRequestHandler):
            def do_GET(self):
                return answer(self) or super().do_GET()

            def do_POST(self):
                answer(self)

            def reply(self, status, body=None, **headers):
                self.send_response(status)
                for name, value in {**headers, **({} if body is None else {"Content_Length": len(body)})}.items():
                    self.send_header(name.replace("_", "-"), value)
                self.end_headers()
                self.wfile.write(body or b"")
                return True

            def log_message(self, *_):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path))
        server.handle_error = lambda *_: None  # readers hang up
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.url = f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        servers.append(server)
        return server

    yield run
    for server in servers:
        server.shutdown()
        server.server_close()
