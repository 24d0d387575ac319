"""Loads from nginx, by HTTP and HTTPS, and from pyftpdlib."""

import gzip
import subprocess
import sys

import pytest
from processes import ReservedPort
from remote import Cutter, Program, event_file, failure_of, host_and_port, loaded_ids, server_program

PASSWORD = "hush-4711"
IDS = list(range(5000))
NGINX = """
daemon off; master_process off; user nobody nogroup; pid nginx.pid; error_log stderr;
events {{}}
http {{
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy;
  fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  server {{
    listen {plain}; listen {secure} ssl;
    ssl_certificate certificate.pem; ssl_certificate_key key.pem;
    auth_basic files; auth_basic_user_file users;
    root files;
  }}
}}
"""
# The server of `python -m pyftpdlib`, whose first transfer is put off, and whose second breaks off.
FTP = """
import sys
from pyftpdlib.__main__ import main
from pyftpdlib.handlers import DTPHandler, FTPHandler

class CutOnce(DTPHandler):
    is_cut = False

    def use_sendfile(self):
        return False

    def send(self, data):
        if self.tot_bytes_sent > 0 and not CutOnce.is_cut:
            CutOnce.is_cut = True
            self.close()
            self.cmd_channel.respond("426 Connection closed; transfer aborted.")
            return 0
        return super().send(data)

def busy_once(handler, file, send=FTPHandler.ftp_RETR):
    FTPHandler.ftp_RETR = send
    handler.respond("450 The file is busy.")

FTPHandler.dtp_handler = CutOnce
FTPHandler.ftp_RETR = busy_once
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    (folder / "files").mkdir()
    (folder / "files/large").write_bytes(event_file(0, 5000))
    (folder / "files/März 1.json.gz").write_bytes(gzip.compress(event_file(0, 10)))
    (folder / "users").write_text(f"me:{{PLAIN}}{PASSWORD}\n")
    request = "req -x509 -newkey ed25519 -noenc -keyout key.pem -out certificate.pem -subj /CN=test"
    command = [server_program("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def nginx(keep, folder):
    addresses = {"plain": keep(ReservedPort()).address, "secure": keep(ReservedPort()).address}
    (folder / "nginx.conf").write_text(NGINX.format(**addresses))
    command = [server_program("nginx"), "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]
    keep(Program(command, addresses["secure"])).await_ready()
    return addresses


@pytest.fixture
def ftp(closing, folder):
    address = closing(ReservedPort()).address
    host, port = host_and_port(address)
    options = ["-i", host, "-p", str(port), "-d", folder / "files", "-u", "me", "-P", PASSWORD]
    return closing(Program([sys.executable, "-c", FTP, *options], address)).await_ready().address


@pytest.fixture(scope="module")
def node(start_with, folder):
    return start_with(SSL_CERT_FILE=str(folder / "certificate.pem"))


def source(uri, password=PASSWORD):
    login = {"httpAuthenticationUsername": "me", "httpAuthenticationPassword": password}
    return {"type": "http", "uris": [uri]} | login


def test_http_with_a_name_as_it_is_typed(node, nginx):
    assert loaded_ids(node, source(f"http://{nginx['plain']}/März 1.json.gz"), "typed") == list(range(10))
    wrong = source(f"http://{nginx['plain']}/large", f"{PASSWORD}!")
    assert "/large]: The server answered with status 401" in failure_of(node, wrong, PASSWORD)


def test_https_resumes(node, nginx, closing):
    cutter = closing(Cutter(nginx["secure"]))
    assert loaded_ids(node, source(f"https://{cutter.address}/large"), "secure") == IDS
    assert cutter.cuts >= 3


def test_a_certificate_for_another_name_is_refused(node, nginx):
    _, port = host_and_port(nginx["secure"])
    assert "certificate subject name" in failure_of(node, source(f"https://localhost:{port}/large"))


def test_ftp_resumes(node, ftp):
    assert loaded_ids(node, {"type": "ftp", "uris": [f"ftp://me:{PASSWORD}@{ftp}/large"]}, "ftp") == IDS


def test_ftp_names_what_it_cannot_read(node, ftp):
    assert loaded_ids(node, source(f"ftp://{ftp}/März 1.json.gz"), "ftp-typed") == list(range(10))
    assert f"[ftp://{ftp}/none]: The file does not exist" in failure_of(node, source(f"ftp://{ftp}/none"))
    wrong = {"type": "ftp", "uris": [f"ftp://me:{PASSWORD}!@{ftp}/large"]}
    assert "Access denied" in failure_of(node, wrong, PASSWORD)
