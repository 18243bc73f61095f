"""The only way out to the network: a SOCKS5 proxy on loopback that applies the address rule and the size limit.

It resolves names itself and connects to the very address that it checked, so no redirect, script or second DNS
answer gets round it. Each tab has its own proxy, so every connection is known to belong to that tab's page.
"""

import asyncio
import socket
import struct
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address

from blocks import urls
from render.network import upstream
from render.network.address import Address, Permit, canonical, literal
from render.network.open_files import file_budget
from render.network.trackers import is_third_party_tracker
from render.status import TOO_LARGE, PassingError
from render.target import MAX_PAGE_BYTES, PageError

CHUNK_BYTES = 256 * 1024
MAX_VISIT_BYTES = 2 * MAX_PAGE_BYTES  # a page with all that it loads
NEXT_ADDRESS_AFTER_S = 3
BACKLOG = 512
# A proxy that is full closes a connection that has been quiet for this long. It cannot see whether an answer is due.
QUIET_S = 2
PATIENT_QUIET_S = 10  # for the page's own host, and for a server that has yet to say anything
ROOM_CHECK_S = 0.05
NEARLY_FULL_SHARE = 0.75

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
_NOT_CONNECTED = b"\x05\x02\x00\x01" + bytes(6)
_IPV4, _NAME = 1, 3

Endpoint = tuple[str, int]


@dataclass(slots=True)
class _Relay:
    endpoint: Endpoint
    address: Address | None  # None if only the user's proxy knows it
    idle_at: float  # from when it counts as idle


class Proxy:
    """Connects directly, or through `users_proxy`."""

    def __init__(self, users_proxy: str | None) -> None:
        self.failures: dict[Endpoint, PageError] = {}  # why connections of this visit were not made
        self.on_excess: Callable[[PageError], None] = lambda error: None
        self.on_nearly_full: Callable[[], None] = lambda: None
        self.has_cut = False  # whether it closed a connection that this visit had used, to make room
        self.has_held_message = False  # of a muted WebSocket
        self._users_proxy = users_proxy
        self._permit = Permit()
        self._received_bytes = 0
        self._dropped: set[Endpoint] = set()
        self._page_hosts: set[str] = set()
        self._relays: dict[asyncio.Task[None], _Relay | None] = {}
        self._accepting: list[asyncio.Task[None]] = []
        self._muted = asyncio.Event()

    async def start(self, for_websockets: bool = False) -> str:
        """Starts listening, and returns the proxy's URL."""
        listener = socket.create_server(("127.0.0.1", 0), backlog=BACKLOG)
        listener.setblocking(False)
        self._accepting.append(asyncio.create_task(self._accept_all(listener, for_websockets)))
        self._accepting[-1].add_done_callback(lambda _: listener.close())
        return f"socks5://127.0.0.1:{listener.getsockname()[1]}"

    async def start_for_browser(self) -> str:
        """Returns Chromium's proxy rules. It sends WebSockets by the `socks` rule, so their port tells them apart."""
        web, websockets = await self.start(), await self.start(for_websockets=True)
        return f"http={web};https={web};socks={websockets}"

    def mute_websockets(self) -> None:
        """From now on they only receive."""
        self._muted.set()

    def close(self) -> None:
        for task in (*self._accepting, *self._relays):
            task.cancel()

    def begin(self, permit: Permit) -> None:
        """Starts a visit. Connections kept alive from earlier ones stay only if this one could have opened them."""
        self._permit, self._received_bytes = permit, 0
        self.has_cut = False
        self.failures.clear()
        self._dropped.clear()
        self._page_hosts.clear()
        for task, relay in self._relays.items():
            if relay is None or (relay.address and not permit.allows(relay.endpoint[0], relay.address)):
                task.cancel()
            else:
                relay.idle_at = 0

    def note_page(self, url: str) -> None:
        """Records an address of this visit's main frame. From the first one on, other sites' trackers are blocked."""
        self._page_hosts.add(urls.host(url))

    def blocks(self, host: str) -> bool:
        """Whether this visit does not load the host, because it serves only advertising or analytics."""
        return bool(self._page_hosts) and is_third_party_tracker(host, self._page_hosts)

    def drop(self, endpoint: Endpoint) -> None:
        """Fails the rest of this visit's requests to a server, those under way included."""
        self._dropped.add(endpoint)
        for task, relay in self._relays.items():
            if relay and relay.endpoint == endpoint:
                task.cancel()

    async def _accept_all(self, listener: socket.socket, for_websockets: bool) -> None:
        """Connections beyond the tab's share wait in the listener's backlog, where they take no open file."""
        while True:
            try:
                accepted, _ = await asyncio.get_running_loop().sock_accept(listener)
                accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._start_serving(*await asyncio.open_connection(sock=accepted), for_websockets)
            except OSError:  # the browser has hung up already, or something else holds the process's files
                await asyncio.sleep(ROOM_CHECK_S)
            share = file_budget().tab_connections
            if len(self._relays) >= NEARLY_FULL_SHARE * share:
                self.on_nearly_full()
            while len(self._relays) >= share:
                self._close_idlest()
                await asyncio.wait(self._relays, timeout=ROOM_CHECK_S, return_when=asyncio.FIRST_COMPLETED)

    def _close_idlest(self) -> None:
        """The browser would keep it open for minutes, in case it is needed again."""
        idle = {
            task: relay.idle_at for task, relay in self._relays.items() if relay and relay.idle_at < time.monotonic()
        }
        if idle:
            idlest = min(idle, key=idle.__getitem__)
            self.has_cut |= idle[idlest] > 0
            idlest.cancel()

    def _start_serving(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, is_websocket: bool) -> None:
        task = asyncio.create_task(self._serve(reader, writer, is_websocket))
        self._relays[task] = None
        task.add_done_callback(self._relays.pop)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, is_websocket: bool) -> None:
        with suppress(OSError, EOFError, ValueError):  # either side may hang up or talk nonsense at any time
            endpoint = await _read_request(reader, writer)
            if self.blocks(endpoint[0]):
                writer.write(_NOT_CONNECTED)
                return
            try:
                connection = await self._connect(endpoint)
            except PageError as error:
                self.failures[endpoint] = error
                writer.write(_NOT_CONNECTED)
                return
            self.failures.pop(endpoint, None)
            writer.write(_CONNECTED)
            send = self._send_until_muted(reader, connection) if is_websocket else connection.send_from(reader)
            sending = asyncio.create_task(send)
            try:
                await self._pass_answers(connection, writer)
            except PageError as error:
                self.failures[endpoint] = error
            finally:
                sending.cancel()
                connection.close()

    async def _connect(self, endpoint: Endpoint) -> upstream.Connection:
        host, port = endpoint
        if endpoint in self._dropped:
            raise PageError("timeout", f"{host} was too slow")
        self._note(endpoint, None)
        addresses = await self._allowed_addresses(host)
        self._note(endpoint, addresses[0] if addresses else None)
        try:
            if self._users_proxy:
                return await upstream.through(self._users_proxy, host, port)
            for address in addresses[:-1]:
                with suppress(OSError):
                    return await asyncio.wait_for(upstream.direct(str(address), port), NEXT_ADDRESS_AFTER_S)
            return await upstream.direct(str(addresses[-1]), port)
        except OSError as error:
            raise PassingError("network_error", f"could not connect to {host}: {error.strerror or error}") from error

    def _note(self, endpoint: Endpoint, address: Address | None) -> None:
        if task := asyncio.current_task():
            self._relays[task] = _Relay(endpoint, address, time.monotonic() + PATIENT_QUIET_S)

    async def _allowed_addresses(self, host: str) -> list[Address]:
        try:
            addresses = await _resolve(host)
        except (OSError, UnicodeError) as error:
            if self._users_proxy:
                return []  # behind a proxy, often only the proxy can resolve public names
            passing = getattr(error, "errno", None) == socket.EAI_AGAIN
            raise (PassingError if passing else PageError)("network_error", f"could not resolve {host}") from error
        allowed = self._permit.allowed(host, addresses, through_proxy=bool(self._users_proxy))
        if not allowed:
            raise PageError("refused", f"{host} is at a private address; --allow-private permits it")
        return allowed

    async def _send_until_muted(self, reader: asyncio.StreamReader, connection: upstream.Connection) -> None:
        sending = asyncio.create_task(connection.send_from(reader))
        try:
            await self._muted.wait()
        finally:
            sending.cancel()
        await asyncio.wait([sending])
        with suppress(OSError):
            if await reader.read(1):
                self.has_held_message = True

    async def _pass_answers(self, connection: upstream.Connection, writer: asyncio.StreamWriter) -> None:
        task = asyncio.current_task()
        relay = self._relays[task] if task else None
        assert relay
        while chunk := await connection.receive(CHUNK_BYTES):
            relay.idle_at = time.monotonic() + (PATIENT_QUIET_S if relay.endpoint[0] in self._page_hosts else QUIET_S)
            self._received_bytes += len(chunk)
            if self._received_bytes > MAX_VISIT_BYTES:
                error = PageError("too_large", TOO_LARGE)
                self.on_excess(error)
                raise error
            writer.write(chunk)
            await writer.drain()


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Endpoint:
    _, method_count = await reader.readexactly(2)
    await reader.readexactly(method_count)
    writer.write(_NO_AUTHENTICATION)
    kind = (await reader.readexactly(4))[3]
    if kind == _NAME:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii")
    else:
        host = str(ip_address(await reader.readexactly(4 if kind == _IPV4 else 16)))
    return canonical(host), struct.unpack("!H", await reader.readexactly(2))[0]


async def _resolve(host: str) -> list[Address]:
    if address := literal(host):
        return [address]
    name = "localhost" if host.endswith(".localhost") else host  # as RFC 6761 has it, whatever the resolver thinks
    answers = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    # IPv4 first: a machine with a broken IPv6 route would wait on every connection.
    return sorted(dict.fromkeys(ip_address(answer[4][0]) for answer in answers), key=lambda found: found.version)
