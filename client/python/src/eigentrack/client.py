"""A connection to a server."""

import hashlib
import ipaddress
import os
import ssl
from pathlib import Path
from urllib.parse import urlsplit

import grpc

from eigentrack.call import TrackCall
from eigentrack.encoder import Encoder
from eigentrack.errors import Error
from eigentrack.matcher import Matcher
from eigentrack.messages import Order
from eigentrack.stream import Stream

File = str | os.PathLike[str]

DEFAULT_ADDRESS = "127.0.0.1:7447"
LIVE_JPEG_QUALITY = 80

# Pings notice a link that stalls without closing.
_OPTIONS: tuple[tuple[str, int | str], ...] = (
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.enable_retries", 0),  # would keep a copy of each request
)


class Client:
    """A connection to a server, which any number of streams and threads can share.

    It uses TLS if the address is not loopback or a certificate is named. An
    absent argument is read from the variable that the `eigentrack` command reads.

    Args:
        address: HOST:PORT; EIGENTRACK_SERVER, or else 127.0.0.1:7447.
        token: the server's token; EIGENTRACK_TOKEN.
        pin: the "sha256:…" that `serve` prints for a certificate it made; EIGENTRACK_PIN.
        ca: a PEM file of certificates to trust instead of the usual ones; EIGENTRACK_CA.
        cert: this client's PEM certificate, for mutual TLS; EIGENTRACK_CERT.
        key: its private key; EIGENTRACK_KEY.
        plaintext: allows a connection beyond loopback without TLS.
        order: the order of the colours in arrays.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        pin: str | None = None,
        ca: File | None = None,
        cert: File | None = None,
        key: File | None = None,
        plaintext: bool = False,
        order: Order = "bgr",
    ) -> None:
        address = _setting(address, "SERVER") or DEFAULT_ADDRESS
        token, pin = _setting(token, "TOKEN").strip(), _setting(pin, "PIN").strip()
        ca, cert, key = _setting(ca, "CA"), _setting(cert, "CERT"), _setting(key, "KEY")
        host, port = _split(address)
        self._remote, self._order = not _is_loopback(host), order
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        options = _OPTIONS if self._remote else (*_OPTIONS, ("grpc.enable_http_proxy", 0))

        if bool(cert) != bool(key):
            raise ValueError("mutual TLS needs both cert and key")
        if plaintext and (pin or ca or cert):
            raise ValueError("plaintext cannot be used with pin, ca or cert")
        if plaintext or not (self._remote or pin or ca or cert):
            self._channel = grpc.insecure_channel(address, options)
        else:
            roots, private_key, chain = (Path(file).read_bytes() if file else None for file in (ca, key, cert))
            if pin:  # the pin stands for the name, and every certificate that `serve` makes has this one
                roots = _pinned_certificate(host, port, pin)
                options = (*options, ("grpc.ssl_target_name_override", "localhost"))
            credentials = grpc.ssl_channel_credentials(roots, private_key, chain)
            self._channel = grpc.secure_channel(address, credentials, options)
        self.matcher = Matcher(self._channel, self._metadata, order)
        """Finds and classifies patterns in still images, and manages models."""

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends every stream and the connection."""
        self._channel.close()

    def track(self, *, live: bool = False, jpeg_quality: int | None = None, max_side: int | None = None) -> Stream:
        """Starts a stream.

        Args:
            live: frames are timed as they are sent, and the newest wins when they come too fast.
            jpeg_quality: 1 to 100 to send arrays as JPEG, or 0 to send them raw. By
                default a live stream to another machine sends JPEG at 80.
            max_side: reduces arrays to this longest side. Coordinates stay those of the full frame.
        """
        if jpeg_quality is None:
            jpeg_quality = LIVE_JPEG_QUALITY if live and self._remote else 0
        encoder = Encoder(self._order, jpeg_quality, max_side)
        return Stream(TrackCall(self._channel, self._metadata), encoder, live)


def _setting(given: File | None, name: str) -> str:
    return os.environ.get(f"EIGENTRACK_{name}", "") if given is None else os.fspath(given)


def _split(address: str) -> tuple[str, int]:
    parts = urlsplit(f"//{address}")
    if parts.path or not parts.hostname or not parts.port:
        raise ValueError(f"the address is {address!r}; write HOST:PORT, such as {DEFAULT_ADDRESS}")
    return parts.hostname, parts.port


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _pinned_certificate(host: str, port: int, pin: str) -> bytes:
    """Fetches the server's certificate, to be trusted alone, if it has the pinned fingerprint."""
    try:
        certificate = ssl.get_server_certificate((host, port), timeout=10)
    except OSError as failure:
        raise Error(f"no TLS server answers at {host}:{port}: {failure}", "UNAVAILABLE") from failure
    found = "sha256:" + hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate)).hexdigest()
    if found != pin.lower():
        raise Error(f"the server's certificate is {found}, not the pinned {pin}", "UNAUTHENTICATED")
    return certificate.encode()
