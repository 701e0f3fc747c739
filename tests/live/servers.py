"""Real servers on the loopback interface, for the tests and the benchmarks."""

import json
import queue
import socket
import subprocess
import threading
import time
from contextlib import suppress

PASSWORD = "hunter2"
MEDIAMTX = """
logLevel: error
rtspAddress: 127.0.0.1:{port}
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
  - {{user: gate, pass: {password}, permissions: [{{action: publish}}, {{action: read}}]}}
{tls}
paths:
  lane:
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port):
    for _ in range(200):
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise TimeoutError("the server did not start")


def make_certificate(folder, name):
    """A self-signed certificate for 127.0.0.1, and its key."""
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    names = f"-subj /CN={name} -addext subjectAltName=IP:127.0.0.1 -out {name}.pem -keyout {name}.key"
    subprocess.run(f"{request} {names}".split(), cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem", folder / f"{name}.key"


def make_signed_certificate(folder):
    """An authority with no more than `openssl req` gives it, and a certificate that it has signed."""
    authority = make_certificate(folder, "authority")
    make_certificate(folder, "signed")
    signing = "openssl x509 -in signed.pem -CA authority.pem -CAkey authority.key -set_serial 2 -days 2 -clrext"
    (folder / "names").write_text("subjectAltName=IP:127.0.0.1")
    subprocess.run(f"{signing} -extfile names -out leaf.pem".split(), cwd=folder, check=True, capture_output=True)
    return {"authority": authority, "signed": (folder / "leaf.pem", folder / "signed.key")}


class Camera:
    """mediamtx, and ffmpeg playing a clip to it again and again. `start` runs a program in `folder`."""

    def __init__(self, start, folder, clip, certificate=None):
        self.start, self.port, secure_port, tls = start, free_port(), free_port(), ""
        self.url = f"rtsp://gate:{PASSWORD}@127.0.0.1:{self.port}/lane"
        if certificate:
            self.secure_url = f"rtsps://gate:{PASSWORD}@127.0.0.1:{secure_port}/lane"
            tls = f"rtspEncryption: optional\nrtspsAddress: 127.0.0.1:{secure_port}\n"
            tls += "rtspServerCert: {}\nrtspServerKey: {}".format(*certificate)
        (folder / "mediamtx.yml").write_text(MEDIAMTX.format(port=self.port, password=PASSWORD, tls=tls))
        self.serve()
        self.publish(clip)

    def serve(self):
        self.server = self.start("mediamtx", "mediamtx.yml")
        wait_for_port(self.port)

    def publish(self, clip):
        playing = "-nostdin", "-v", "quiet", "-re", "-stream_loop", -1, "-i", clip
        self.publisher = self.start("ffmpeg", *playing, "-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", self.url)

    def unpublish(self):
        self.publisher.kill()
        self.publisher.wait()


class Broker:
    """Mosquitto, with a password, and with a subscriber whose session outlasts a restart."""

    def __init__(self, start, folder, certificate=None, settings=""):
        self.start, self.port = start, free_port()
        self.url = f"mqtt{'s' * bool(certificate)}://gate:{PASSWORD}@127.0.0.1:{self.port}"
        self.login = ["-h", "127.0.0.1", "-p", self.port, "-u", "gate", "-P", PASSWORD]
        settings += f"listener {self.port} 127.0.0.1\npassword_file users\nuser root\nlog_dest none\npersistence true\n"
        if certificate:
            settings += "certfile {}\nkeyfile {}\n".format(*certificate)
            self.login += ["--cafile", certificate[0]]
        (folder / "mosquitto.conf").write_text(settings)
        start("mosquitto_passwd", "-b", "-c", "users", "gate", PASSWORD).wait(10)
        self._client = [*self.login, "-t", "#", "-q", 1, "-c", "-i", "reader"]
        self.serve()
        start("mosquitto_sub", *self._client, "-E").wait(10)

    def serve(self):
        self.server = self.start("mosquitto", "-c", "mosquitto.conf")
        wait_for_port(self.port)

    def messages(self):
        """Yields each message's topic and payload."""
        lines = Lines(self.start("mosquitto_sub", *self._client, "-F", "%t %x", stdout=subprocess.PIPE))
        while True:
            topic, payload = lines.waiting.get(timeout=30).decode().split()
            yield topic, bytes.fromhex(payload)


class Lines:
    def __init__(self, process):
        self.waiting, self.seen = queue.Queue(), []
        threading.Thread(target=lambda: [self.waiting.put(line) for line in process.stdout], daemon=True).start()

    def until(self, event, seconds=30):
        deadline = time.monotonic() + seconds
        while True:
            self.seen.append(json.loads(self.waiting.get(timeout=max(deadline - time.monotonic(), 0))))
            if self.seen[-1].get("event") == event:
                return self.seen[-1]

    def events(self, *kinds):
        return [line["event"] for line in self.seen if line["event"] in kinds]
