"""An app on HTTPS with a certificate of its own making."""

import ssl
import subprocess

import pytest
from support import Project, Server, flow, shown

PAGE = """<h1>Notes</h1><p id=out></p><script>
navigator.serviceWorker.register('/worker.js').then(() => out.append('Works offline'), () => out.append('Refused'))
</script>"""


@pytest.mark.browser
def test_ignore_https_errors_covers_a_service_worker_both_ways(tmp_path):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out certificate"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with Server() as server:
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.page("/", PAGE)
        server.page("/worker.js", "// Idle.", headers={"Content-Type": "text/javascript"})
        project = Project(tmp_path, server.url.replace("http:", "https:"))
        offline = flow("offline", shown("Works offline", timeout=10))
        project.write([offline], browser={"ignore_https_errors": True})
        assert project.run("compile").exit_code == 0
        assert project.run_specs().statuses == {"offline": "passed"}
