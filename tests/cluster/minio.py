"""A real S3 server on a loopback port."""

import os
import signal
import subprocess
import urllib.request
from xml.etree import ElementTree

from processes import ReservedPort
from remote import server_program
from waiting import wait_for

KEY, SECRET = "henge", "hush-4711/+"
# Not the default, so that a client which names none has to find it.
REGION = "eu-north-1"


class Minio:
    """Its port and its objects outlive its restarts."""

    def __init__(self, folder):
        self._folder = folder
        self._port = ReservedPort()
        self.address = self._port.address
        self._process = None

    def start(self):
        settings = {"ROOT_USER": KEY, "ROOT_PASSWORD": SECRET, "SITE_REGION": REGION}
        settings |= dict.fromkeys(["UPDATE", "BROWSER", "CALLHOME_ENABLE"], "off")
        environment = os.environ | {f"MINIO_{name}": value for name, value in settings.items()}
        command = [
            server_program("minio"),
            "server",
            "--address",
            self.address,
            "--certs-dir",
            "certs",
            "data",
        ]
        self._folder.mkdir(exist_ok=True)
        self._process = subprocess.Popen(command, cwd=self._folder, env=environment)
        wait_for(self._is_healthy)
        return self

    def _is_healthy(self):
        assert self._process.poll() is None
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            direct.open(f"http://{self.address}/minio/health/cluster", timeout=10).close()
        except OSError:
            return False
        return True

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def close(self):
        self._port.close()
        if self._process:
            self.kill()

    def curl(self, path, *options, body=b"", service="s3"):
        command = ["curl", "-sS", "--fail-with-body", "--aws-sigv4", f"aws:amz:{REGION}:{service}"]
        command += ["--user", f"{KEY}:{SECRET}", "--data-binary", "@-"]
        command += [*options, f"http://{self.address}/{path}"]
        return subprocess.run(command, input=body, stdout=subprocess.PIPE, check=True).stdout

    def put(self, path, body=b""):
        """Makes a bucket or an object. A range such as [1-9] in the path makes an object for each number."""
        self.curl(path, "-X", "PUT", "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", body=body)

    def keys(self, bucket):
        """The first thousand."""
        listing = self.curl(
            f"{bucket}?list-type=2", "-X", "GET", "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"
        )
        return [key.text for key in ElementTree.fromstring(listing).iterfind(".//{*}Key")]

    def temporary_key(self):
        """Its id, its secret and its session token."""
        answer = ElementTree.fromstring(
            self.curl("", body=b"Action=AssumeRole&Version=2011-06-15", service="sts")
        )
        return [
            answer.findtext(f".//{{*}}{tag}") for tag in ("AccessKeyId", "SecretAccessKey", "SessionToken")
        ]

    def flags(self, path, address=None):
        """For a node whose deep storage is at this path, which begins with a bucket that exists."""
        endpoint = ("--s3-endpoint", f"http://{address or self.address}")
        return (
            "--deep-storage",
            f"s3://{path}",
            *endpoint,
            "--s3-access-key-id",
            KEY,
            "--s3-secret-access-key",
            SECRET,
        )

    def source(self, address=None, **fields):
        """An inputSource."""
        return {
            "type": "s3",
            "endpointConfig": {"url": f"http://{address or self.address}"},
            "properties": {"accessKeyId": KEY, "secretAccessKey": {"type": "default", "password": SECRET}},
        } | fields
