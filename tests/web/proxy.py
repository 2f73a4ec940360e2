"""nginx on loopback, serving HTTPS in front of the service as docs/accounts.md asks."""

import subprocess
from contextlib import contextmanager

from deploy.broker import HOST, free_ports
from tests.web.browser import program

SETTINGS = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr notice;
events {{}}
http {{
  access_log off;
  {folders}
  server {{
    listen {listen} ssl;
    ssl_certificate proxy.pem;
    ssl_certificate_key proxy.key;
    location / {{
      proxy_pass {service};
      proxy_set_header Host $http_host;
      proxy_set_header X-Forwarded-For $remote_addr;
      proxy_set_header X-Forwarded-Proto $scheme;
    }}
  }}
}}
"""
CERTIFICATE = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={HOST} -keyout proxy.key -out proxy.pem"


@contextmanager
def https_proxy(service, folder):
    """Its address. Its certificate is its own, so the browser must be told to accept that."""
    nginx, [port] = program("nginx", "/usr/sbin/nginx"), free_ports(1)
    subprocess.run(["openssl", *CERTIFICATE.split()], cwd=folder, check=True, capture_output=True)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    folders = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    settings = SETTINGS.format(listen=f"{HOST}:{port}", service=service, folders=folders)
    (folder / "nginx.conf").write_text(settings)
    command = [nginx, "-p", folder, "-c", "nginx.conf"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as proxy:
        try:
            # Its first notice comes once it listens.
            assert "[notice]" in (first := proxy.stderr.readline()), first
            yield f"https://{HOST}:{port}"
        finally:
            proxy.terminate()
