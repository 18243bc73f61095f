import ssl
import subprocess

import pytest


@pytest.fixture
def tls_server(new_server, tmp_path):
    """A site whose certificate nobody vouches for."""
    pem = tmp_path / "site.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=site", "-keyout", "-"]
    pem.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    site = new_server()
    site.get_request = lambda: (context.wrap_socket(site.socket.accept()[0], server_side=True), None)
    return site
