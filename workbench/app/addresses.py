"""Where the server listens, and the addresses at which people reach it."""

import ipaddress
import socket
import time
import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import psutil

from workbench.errors import SettingError, WorkbenchError

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_SECONDS_TO_START = 120


@dataclass(frozen=True)
class Proxy:
    """A server in front of this one, by the name under which visitors know it."""

    host: str
    has_tls: bool


def proxy_at(url: str) -> Proxy:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.path in ("", "/"):
            return Proxy(parts.hostname, parts.scheme == "https")
    raise SettingError(
        f"--public-url must be an address with no path, such as https://workbench.example.org, not {url}"
    )


def free_port(host: str, ports: range) -> int:
    """The first of `ports` that can be listened on."""
    for port in ports:
        try:
            socket.create_server((host, port), family=_family(host)).close()
        except OSError as error:
            failure = error
        else:
            return port
    raise WorkbenchError(f"cannot listen on {host}, port {ports[0]}: {failure.strerror}")


def announcement(host: str, port: int) -> str:
    """Where to find the app. A host such as 0.0.0.0 means every interface, and is no address to give to anyone."""
    lines = [f"SBR Workbench is at {_url(_from_this_machine(host), port)} (Ctrl+C stops it)"]
    if host in _LOOPBACK_OF_WILDCARD:
        urls = [_url(address, port) for address in _network_addresses(_family(host))]
        if urls:
            lines.append(f"Others on your network reach it at {' or '.join(urls)}")
        else:
            lines.append("This machine is on no network, so others cannot reach it yet")
    return "\n".join(lines)


def open_browser_when_ready(host: str, port: int) -> None:
    """Waits until the server accepts connections, so that the browser does not open on an error."""
    address = _from_this_machine(host)
    deadline = time.monotonic() + _SECONDS_TO_START
    while time.monotonic() < deadline:
        try:
            socket.create_connection((address, port), timeout=1).close()
        except OSError:
            time.sleep(0.1)
        else:
            webbrowser.open(_url(address, port))
            return


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def _from_this_machine(host: str) -> str:
    return _LOOPBACK_OF_WILDCARD.get(host, host)


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _network_addresses(family: socket.AddressFamily) -> list[str]:
    """Those of the interfaces that are up. They are read from the system, so nothing is sent."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = [
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == family
    ]
    return [str(address) for address in addresses if not (address.is_loopback or address.is_link_local)]
