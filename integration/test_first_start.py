"""The real install by start.py, of a small generated project from a stand-in index on loopback."""

import datetime
import ipaddress
import os
import shutil
import signal
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tools.files import ROOT

TIMEOUT_SECONDS = 300
PIP = [sys.executable, "-m", "pip", "--quiet"]
INSTALL_TOOLS = ["hatchling", "editables", "uv", "pip"]  # as in docs/teaching.md
PYPROJECT = """\
build-system = {{ requires = ["hatchling"], build-backend = "hatchling.build" }}
[project]
name = "{name}"
version = "1"
optional-dependencies = {{ scale = {requirements} }}
"""
SOURCE_DISTRIBUTION = "generated_data-1.tar.gz"


def write_project(directory, name, requirements, module_source):
    (directory / name).mkdir(parents=True)
    (directory / name / "__init__.py").write_text(module_source)
    (directory / name / "__main__.py").touch()
    (directory / "pyproject.toml").write_text(
        PYPROJECT.format(name=name, requirements=requirements)
    )


@pytest.fixture(scope="module")
def distributions(tmp_path_factory):
    """The install tools' wheels, and one source distribution, as the course also has."""
    directory, sources = tmp_path_factory.mktemp("distributions"), tmp_path_factory.mktemp("source")
    subprocess.run([*PIP, "download", "--dest", directory, *INSTALL_TOOLS], check=True)
    write_project(sources / "generated_data-1", "generated_data", [], "print('course started')")
    shutil.make_archive(directory / "generated_data-1", "gztar", sources, "generated_data-1")
    return directory


@pytest.fixture
def course(tmp_path):
    directory = tmp_path / "my course"
    write_project(directory, "mlcourse", ["generated-data"], "import generated_data")
    shutil.copy(ROOT / "start.py", directory)
    return directory


class IndexHandler(SimpleHTTPRequestHandler):
    """Lists every file on every project's page. As a proxy, it serves those files and no tunnel."""

    def send_head(self):
        self.server.requests.append((self.headers["User-Agent"], self.path))
        if self.server.stalled_name and self.server.stalled_name in self.path:
            self.server.stalled.set()
            self.server.released.wait(TIMEOUT_SECONDS)
            return None
        self.path = "/" + urlsplit(self.path).path.rpartition("/")[2]
        return super().send_head()

    def log_message(self, *arguments):
        pass


@contextmanager
def serve_index(directory, certificate_path=None):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(IndexHandler, directory=directory))
    server.requests, server.stalled_name = [], None
    server.stalled, server.released = threading.Event(), threading.Event()
    server.url = f"{'https' if certificate_path else 'http'}://127.0.0.1:{server.server_port}"
    if certificate_path:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate_path)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield server
    finally:
        server.released.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def index(distributions):
    with serve_index(distributions) as server:
        yield server


@pytest.fixture
def environment(index, tmp_path):
    """No uv, cache or installer settings. A request for an outside host ends at `index`."""
    return {
        "HOME": str(tmp_path),
        "PATH": str(tmp_path),
        "PIP_CONFIG_FILE": os.devnull,
        "https_proxy": index.url,
        "no_proxy": "127.0.0.1",
    }


def write_certificates(directory):
    """Return the paths of a new authority's certificate, and of a server's key and certificate."""
    authority_key, server_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)

    def sign_certificate(subject, key, extensions):
        issuer = x509.Name.from_rfc4514_string("CN=authority")
        name, serial = x509.Name.from_rfc4514_string(f"CN={subject}"), x509.random_serial_number()
        builder = x509.CertificateBuilder(
            issuer, name, key.public_key(), serial, now - day, now + day
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        return builder.sign(authority_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    authority_path, server_path = directory / "my authority.pem", directory / "server.pem"
    authority_path.write_bytes(
        sign_certificate("authority", authority_key, [x509.BasicConstraints(True, None)])
    )
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    private_key = server_key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    server_path.write_bytes(private_key + sign_certificate("server", server_key, [address]))
    return authority_path, server_path


def start_course(course, environment):
    return subprocess.Popen(
        [sys.executable, course / "start.py"],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def assert_starts_with_uv(course, environment):
    output = start_course(course, environment).communicate(timeout=TIMEOUT_SECONDS)[0]
    assert output.endswith("course started\n"), output
    assert "Step 2 of 2" in output and "Trying pip" not in output, output


def list_uv_requests(server):
    return [path for agent, path in server.requests if agent.startswith("uv/")]


@pytest.mark.parametrize("source", ["pip.conf", "PIP_CERT", "REQUESTS_CA_BUNDLE"])
def test_a_private_index_and_its_certificate(source, course, distributions, environment, tmp_path):
    authority_path, server_path = write_certificates(tmp_path)
    with serve_index(distributions, server_path) as server:
        if source == "pip.conf":
            settings = f"index-url = {server.url}\ncert = {authority_path}\n"
            (tmp_path / source).write_text(f"[global]\n{settings}extra-index-url =\n")
            environment["PIP_CONFIG_FILE"] = str(tmp_path / source)
        else:
            environment |= {"PIP_INDEX_URL": server.url, source: str(authority_path)}
        assert_starts_with_uv(course, environment)
    assert any(path.endswith(SOURCE_DISTRIBUTION) for path in list_uv_requests(server))


def test_every_request_goes_through_the_proxy(course, distributions, index, environment):
    del environment["no_proxy"]
    with serve_index(distributions) as unused_server:
        environment |= {"PIP_INDEX_URL": unused_server.url, "PIP_PROXY": index.url}
        assert_starts_with_uv(course, environment)
    assert unused_server.requests == []
    assert f"{unused_server.url}/generated-data/" in list_uv_requests(index)


def test_a_wheelhouse_needs_no_index(course, distributions, index, environment, tmp_path):
    wheelhouse = tmp_path / "wheelhouse"
    command = [*PIP, "wheel", "-w", wheelhouse, ".[scale]", *INSTALL_TOOLS]
    subprocess.run(command, cwd=course, env=environment | {"PIP_INDEX_URL": index.url}, check=True)
    index.requests.clear()
    environment |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheelhouse)}
    assert_starts_with_uv(course, environment | {"PIP_INDEX_URL": index.url})
    assert index.requests == []


def test_an_interrupted_install_is_finished_by_the_next_start(course, index, environment):
    environment["PIP_INDEX_URL"] = index.url
    for index.stalled_name in ("/uv-", SOURCE_DISTRIBUTION):
        for signal_number in (signal.SIGINT, signal.SIGKILL):
            index.stalled.clear()
            process = start_course(course, environment)
            is_stalled = index.stalled.wait(TIMEOUT_SECONDS)
            os.killpg(process.pid, signal_number)
            output = process.communicate(timeout=TIMEOUT_SECONDS)[0]
            assert is_stalled and "Traceback" not in output, output
            assert ("Run the same command again" in output) == (signal_number == signal.SIGINT)
    index.stalled_name = None
    assert_starts_with_uv(course, environment)

    index.requests.clear()
    assert start_course(course, environment).communicate()[0] == "course started\n"
    assert index.requests == []
