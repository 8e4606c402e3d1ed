"""Real nginx and HAProxy on loopback, in front of replicas."""

import contextlib
import socket
import subprocess

from tests.support.tools import eventually, is_listening, program


@contextlib.contextmanager
def _running(folder, config, *command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    (folder / "proxy.conf").write_text(config.replace("ADDRESS", address))
    with subprocess.Popen([*command, folder / "proxy.conf"], cwd=folder) as process:
        try:
            eventually(lambda: process.poll() is not None or is_listening(address))
            assert process.poll() is None
            yield address
        finally:
            process.kill()


def _nginx(folder, http):
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    config = f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {"".join(f"{kind}_temp_path {kind};" for kind in kinds)} {http} }}
    """
    return _running(folder, config, program("nginx"), "-e", "nginx.log", "-p", folder, "-c")


def nginx(folder, replicas, settings="client_max_body_size 0;"):
    servers = "".join(f"server {replica.address} fail_timeout=1s;" for replica in replicas)
    http = f"""
        upstream replicas {{ {servers} keepalive 16; }}
        server {{ listen ADDRESS http2; {settings} location / {{ grpc_pass replicas; }} }}
    """
    return _nginx(folder, http)


def https_front(folder, port, certificate, key):
    """Ends TLS for a plain service. A signature covers the host, so that is passed on."""
    http = f"""
        server {{
            listen ADDRESS ssl; ssl_certificate {certificate}; ssl_certificate_key {key};
            client_max_body_size 0; proxy_buffering off; proxy_request_buffering off;
            location / {{ proxy_pass http://127.0.0.1:{port}; proxy_set_header Host $http_host; }}
        }}
    """
    return _nginx(folder, http)


def haproxy(folder, replicas):
    servers = "".join(
        f"\nserver replica{index} {replica.address} proto h2 check inter 200ms rise 1"
        for index, replica in enumerate(replicas)
    )
    config = f"""
        defaults
            mode http
            timeout connect 2s
            timeout client 2m
            timeout server 2m
            retries 3
            option redispatch 1
        listen calls
            bind ADDRESS
            balance leastconn
            http-reuse always {servers}
    \n"""
    return _running(folder, config, program("haproxy"), "-db", "-f")
