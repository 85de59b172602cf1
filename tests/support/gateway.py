"""What the mock cluster lacks, in front of it: TLS, SASL, and a broker's rules on topics."""

import hashlib
import hmac
import socket
import socketserver
import ssl
import struct
import subprocess
from base64 import b64decode, b64encode
from contextlib import contextmanager, suppress
from threading import Thread

from kafka.protocol.admin import CreateTopicsRequest, CreateTopicsResponse
from kafka.protocol.metadata import MetadataResponse

USER, PASSWORD = "desk", "a password for the tests"
_METADATA, _COORDINATOR, _HANDSHAKE, _VERSIONS, _CREATE, _AUTHENTICATE = 3, 10, 17, 18, 19, 36
_UNKNOWN_TOPIC, _NOT_AUTHORISED, _BAD_LOGIN = 3, 29, 58


def certificate(name):
    """Write a self-signed NAME.pem for the loopback address, and NAME.key."""
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = "-out", f"{name}.pem", "-keyout", f"{name}.key"
    command = ["openssl", "req", *options.split(), "-addext", "subjectAltName=IP:127.0.0.1", *files]
    subprocess.run(command, check=True, capture_output=True)


@contextmanager
def gateway(broker, tls=False, sasl=False, topics=None, creates=False):
    """With `topics`, no others exist until they are created. TLS asks for client.pem."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Connection) as server:
        server.daemon_threads, server.block_on_close = True, False
        server.port, server.sasl, server.context = int(broker.split(":")[1]), sasl, None
        server.topics, server.creates = topics, creates
        server.address = f"127.0.0.1:{server.server_address[1]}"
        if tls:
            certificate("broker")
            certificate("client")
            server.context = ssl.create_default_context(
                ssl.Purpose.CLIENT_AUTH, cafile="client.pem"
            )
            server.context.load_cert_chain("broker.pem", "broker.key")
            server.context.verify_mode = ssl.CERT_REQUIRED
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        server, self._known = self.server, not self.server.sasl
        with suppress(OSError, struct.error), socket.socket() as self._broker:
            self._broker.connect(("127.0.0.1", server.port))
            client = self.request
            if server.context:
                client = server.context.wrap_socket(client, server_side=True)
            with client, client.makefile("rb") as requests, self._broker.makefile("rb") as self._in:
                while answer := self._answer(_read(requests)):
                    client.sendall(_sized(answer))

    def _answer(self, request):
        key, version, number, length = struct.unpack_from(">hh4sh", request)
        body, server = request[10 + length :], self.server
        if key == _HANDSHAKE:
            self._login = _plain() if body[2:] == b"PLAIN" else _scram()
            next(self._login)
            return number + struct.pack(">hi", 0, 1) + body
        if key == _AUTHENTICATE:
            self._known, reply = self._login.send(body[4:])
            error = struct.pack(">hh", _BAD_LOGIN if reply is None else 0, -1)
            return number + error + _sized(reply or b"") + bytes(8 * version)
        if key != _VERSIONS and not self._known:
            return None
        if key == _CREATE and server.topics is not None:
            return number + self._create(CreateTopicsRequest.decode(body, version=version), version)
        self._broker.sendall(_sized(request))
        answer = _read(self._in)
        if key == _VERSIONS and version < 3:
            more = struct.pack(">6h", _HANDSHAKE, 0, 1, _AUTHENTICATE, 0, 1)
            return answer[:6] + (int.from_bytes(answer[6:10]) + 2).to_bytes(4) + more + answer[10:]
        if key in (_METADATA, _COORDINATOR):
            ports = server.port, server.server_address[1]
            answer = answer.replace(*(b"127.0.0.1" + port.to_bytes(4) for port in ports))
        if key == _METADATA and server.topics is not None:
            return number + self._hide(
                MetadataResponse.decode(answer[4:], version=version), version
            )
        return answer

    def _create(self, request, version):
        if self.server.creates:
            self.server.topics |= {
                t.name: (t.num_partitions, t.replication_factor) for t in request.topics
            }
        result, error = (
            CreateTopicsResponse.CreatableTopicResult,
            0 if self.server.creates else _NOT_AUTHORISED,
        )
        topics = [result(name=topic.name, error_code=error) for topic in request.topics]
        return bytes(CreateTopicsResponse(topics=topics).encode(version=version))

    def _hide(self, response, version):
        fields = {"brokers": response.brokers, "topics": response.topics, "controller_id": 1}
        for topic in response.topics:
            if topic.name not in self.server.topics:
                topic.error_code, topic.partitions = _UNKNOWN_TOPIC, []
        return bytes(MetadataResponse(**fields).encode(version=version))


def _plain():
    good = (yield).split(b"\0")[1:] == [USER.encode(), PASSWORD.encode()]
    yield good, b"" if good else None


def _scram():
    """The server's side of SCRAM-SHA-512, by RFC 5802."""
    first = (yield).removeprefix(b"n,,")
    challenge = b"r=%sserver,s=%s,i=4096" % (first.partition(b",r=")[2], b64encode(b"salt"))
    final, _, proof = (yield False, challenge).partition(b",p=")
    salted, said = (
        hashlib.pbkdf2_hmac("sha512", PASSWORD.encode(), b"salt", 4096),
        [first, challenge, final],
    )
    client, server = (hmac.digest(salted, key, "sha512") for key in (b"Client Key", b"Server Key"))
    signature = hmac.digest(hashlib.sha512(client).digest(), b",".join(said), "sha512")
    good = bytes(a ^ b for a, b in zip(signature, b64decode(proof), strict=True)) == client
    yield good, b"v=" + b64encode(hmac.digest(server, b",".join(said), "sha512")) if good else None


def _read(file):
    return file.read(struct.unpack(">i", file.read(4))[0])


def _sized(message):
    return len(message).to_bytes(4) + message
