"""Keeps a process on loopback. Python imports this at start-up when its folder is on PYTHONPATH."""

import sys

attempts = []


def _refuse_other_hosts(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "localhost", "127.0.0.1", "::1", b"localhost", b"127.0.0.1"):
        attempts.append(host)
        raise OSError(f"tests stay on loopback, and {host} is not")


sys.addaudithook(_refuse_other_hosts)
