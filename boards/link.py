"""The host's end of the serial link. docs/boards.md describes the protocol."""

import json
import struct
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any, NamedTuple, TypeVar

import numpy as np
import serial

from rasterloom.gen.core import Core
from rasterloom.gen.edge_core import EdgeCore
from rasterloom.gen.edge_parameters import EDGE_FLAGS, EdgeParameters, edge_value
from rasterloom.gen.errors import InputError, ToolError
from rasterloom.gen.options import Options, flag, option
from rasterloom.gen.parameters import has_delay_factors, identifying
from rasterloom.gen.progress import advance
from rasterloom.gen.stream_core import StreamCore
from rasterloom.hdl.axi.settings import START
from rasterloom.hdl.link.bridge import ANSWER_BYTES, VERSION, Kind
from rasterloom.hdl.link.loader import WORD_BYTES, Order
from rasterloom.hdl.link.transport import END, ESCAPE, ESCAPED, LARGEST_REQUEST, PACKET_BYTES, RESET

_TRIES, _GRACE_SECONDS, _HUNG_SECONDS = 8, 0.3, 3
_LONGEST_WAIT = 8  # times the grace
_BITS_A_BYTE = 10
_LEAST_EXCHANGE = 30  # bytes, of a request with one message and its answer
_MOST_FETCHED = 1 << 15  # words, for one message
_Core = TypeVar("_Core", bound=Core)
_ESCAPES = [(bytes([each]), bytes([ESCAPE, ESCAPED[each]])) for each in (ESCAPE, END)]


class BaudOptions(Options):
    baud: int = option(
        1_000_000, "bits a second on the board's serial port", limits=(9600, 12_000_000)
    )


def require_linkable(core: _Core) -> _Core:
    if isinstance(core, StreamCore):
        raise InputError(
            f"a board's link carries frames, and {core.name} takes endless streams; "
            "use `generate`, and feed it in a design of your own"
        )
    if isinstance(core, EdgeCore):
        p = core.parameters
        name = next(
            n for n in EDGE_FLAGS if edge_value(p, n) != EdgeParameters.options()[n].default
        )
        raise InputError(f"a board's link carries the usual video ports; leave {flag(name)} out")
    return core


def identity(core: Core, *, live: bool = False) -> int:
    """Equal for cores that give equal results, once their registers are written.

    One that is `live` has its inputs from cameras, and is another to the host.
    """
    ignored = {"top", "target", "clock", *(s.name for s in core.settings if len(s.values) > 1)}
    ignored |= {"delay_factors"} if has_delay_factors(core.parameters) else set()
    fixed = {n: each for n, each in identifying(core.parameters).items() if n not in ignored}
    return zlib.crc32(json.dumps([core.name, fixed, *["live"] * live], sort_keys=True).encode())


class Line:
    """A pipe in each direction, over packets that are sent again until they get through."""

    def __init__(self, port: Any) -> None:
        self._port, self._number, self.baud = port, 0, port.baudrate
        self._slowest = 0.0  # of the answers so far, in seconds

    def reset(self) -> bytes:
        """Returns what the board says first."""
        self._number = 0
        return self._ask(RESET, b"")[1]

    def exchange(self, data: bytes) -> tuple[int, bytes]:
        """How much of `data` the board took, and what it had to say."""
        self._number = (self._number + 1) % RESET
        return self._ask(self._number, data[:LARGEST_REQUEST])

    def _ask(self, number: int, data: bytes) -> tuple[int, bytes]:
        packet = bytes([number, *data])
        packet += struct.pack("<I", zlib.crc32(packet))
        for plain, escaped in _ESCAPES:
            packet = packet.replace(plain, escaped)
        heard = False
        for tried in range(_TRIES):
            # A board that has answered before may only be slow, and asking faster would bury it.
            longer = min(2**tried, _LONGEST_WAIT) if self._slowest else 1
            began = time.monotonic()
            self._port.write(bytes([END, *packet, END]))
            for answer in self._packets(max(_GRACE_SECONDS * longer, 2 * self._slowest)):
                heard = True
                body, crc = answer[:-4], int.from_bytes(answer[-4:], "little")
                if len(body) >= 3 and zlib.crc32(body) == crc and body[-1] == number:
                    self._slowest = max(self._slowest, time.monotonic() - began)
                    return int.from_bytes(body[-3:-1], "little"), body[:-3]
        if heard:
            raise ToolError(
                f"{self._port.name} gives garbled answers; check the cable, bitstream and --baud"
            )
        raise ToolError(
            f"the board on {self._port.name} does not answer; check its bitstream and --baud"
        )

    def _packets(self, grace: float) -> Iterator[bytes]:
        """Until a request and its answer would have passed, and the line is quiet or babbles."""
        timeout = grace + 2 * PACKET_BYTES * _BITS_A_BYTE / self._port.baudrate
        deadline, rest, room = time.monotonic() + timeout, b"", 8 * PACKET_BYTES
        while room > 0 and time.monotonic() < deadline:
            if more := self._port.read(max(self._port.in_waiting, 1)):
                deadline, room = max(deadline, time.monotonic() + grace), room - len(more)
                *packets, rest = (rest + more).split(bytes([END]))
                for packet in filter(None, packets):
                    for plain, escaped in reversed(_ESCAPES):
                        packet = packet.replace(escaped, plain)
                    yield packet
        yield from filter(None, [rest])


class Sought(NamedTuple):
    """The bytes that the board's memory has, and what its design tells of itself."""

    capacity: int
    state: int


class Link:
    """A `core` on a board, just reset."""

    def __init__(self, line: Line, core: Core, name: str, *, live: bool = False) -> None:
        self._line, self._core, self._name = line, core, name
        self._sizes = dict.fromkeys((Kind.WRITE.value, Kind.READ.value), ANSWER_BYTES)
        self._sizes |= {
            Kind.BEAT + n: port.data_bits // 8 for n, port in enumerate(core.streams[1])
        }
        self._sizes |= (
            dict.fromkeys((Order.SEEK, Order.FETCH), WORD_BYTES) if core.memory_bus or live else {}
        )
        self._unread, self._inbox = b"", {kind: bytearray() for kind in self._sizes}
        if line.reset() != struct.pack("<BI", Kind.HELLO << 2 | VERSION, identity(core, live=live)):
            raise InputError(
                f"the board on {name} does not have this {core.name}; "
                "give the parameters that it was built with, or build it with these"
            )

    def read(self, register: str) -> int:
        return self._words(register)[0]

    def _words(self, name: str) -> list[int]:
        register = self._core.registers[name]
        asked = [
            struct.pack("<BII", Kind.READ << 2, at, 0) for at, _ in register.writes(register.resets)
        ]
        answers = self._accesses(Kind.READ, asked)[:, 1:].tobytes()
        words: list[int] = np.frombuffer(
            answers, "<i4" if register.values[0] < 0 else "<u4"
        ).tolist()
        return words

    def changed_settings(self) -> dict[str, Any]:
        """The raw values of those that are not as after reset."""
        found = {each: self._words(each.name) for each in self._core.settings}
        own = {
            s: tuple(words) if isinstance(s.reset, tuple) else words[0]
            for s, words in found.items()
        }
        return {each.name: value for each, value in own.items() if value != each.reset}

    def write(self, settings: Mapping[str, Any], *, together: bool = False) -> None:
        """Those that are `together` reach the same frame, and must be in range."""
        if together:
            writes = self._core.writes(settings)
            self._accesses(Kind.WRITE, [struct.pack("<BII", Kind.WRITE << 2, *w) for w in writes])
            return
        for name, value in settings.items():
            messages = [
                struct.pack("<BII", Kind.WRITE << 2, *w) for w in self._core.writes({name: value})
            ]
            if (self._accesses(Kind.WRITE, messages)[:, 0] & 3).any():
                raise InputError(
                    f"the {self._core.name} on {self._name} refuses a {name} of {value}; "
                    "build one that can take it"
                )

    def start(self) -> None:
        """A job, with the status cleared."""
        status = self._core.registers["status"].offset, (1 << len(self._core.status)) - 1
        self._accesses(
            Kind.WRITE, [struct.pack("<BII", Kind.WRITE << 2, *e) for e in (status, (START, 1))]
        )

    def until(self, done: Callable[[], object], seconds: float) -> bool:
        """Whether `done`, which asks the board, comes true in so much of the line's own time."""
        tries = seconds * self._line.baud / (_BITS_A_BYTE * _LEAST_EXCHANGE)
        return any(done() for _ in range(ceil(tries)))

    def seek(self, address: int, *, request: bool = False) -> "Sought":
        """Set the place of the next word in memory. All before are stored by then."""
        [answer] = self._accesses(
            Order.SEEK, [struct.pack("<BII", Order.SEEK << 2, address, request)]
        )
        return Sought(*struct.unpack("<II", answer[1:].tobytes()))

    def store(self, address: int, content: bytes | bytearray) -> None:
        """From the start of a word. Zeros fill the last."""
        words = np.frombuffer(content + bytes(-len(content) % WORD_BYTES), np.uint8).reshape(
            -1, WORD_BYTES
        )
        self.seek(address)
        self._converse(np.insert(words, 0, Order.STORE << 2, axis=1).tobytes(), lambda: True)
        self.seek(0)

    def fetch(self, address: int, size: int) -> bytes:
        skipped = address % WORD_BYTES
        self.seek(address - skipped)
        count = -(-(skipped + size) // WORD_BYTES)
        parts = (min(count - at, _MOST_FETCHED) for at in range(0, count, _MOST_FETCHED))
        asked = b"".join(struct.pack("<BQ", Order.FETCH << 2, each) for each in parts)
        return self._answers(Order.FETCH, asked, count)[:, 1:].tobytes()[skipped:][:size]

    def stream(
        self, marks: np.ndarray, data: Sequence[np.ndarray], due: Sequence[int]
    ) -> list[np.ndarray]:
        """Send beats, with `data` for each input. Returns each output's bytes, after its marks.

        A core that hangs gives fewer beats than are `due`. An output with none due gives a list.
        """
        messages = np.column_stack([marks | Kind.BEAT << 2, *data]).astype(np.uint8).tobytes()
        wanted = {Kind.BEAT + n: count for n, count in enumerate(due)}
        self._converse(messages, lambda: all(self._has(*each) for each in wanted.items()))
        return [self._take(kind) for kind in wanted]

    def _has(self, kind: int, due: int) -> bool:
        """A list is whole once its latest beat has `tlast`."""
        if due or not self._count(kind):
            return self._count(kind) >= max(due, 1)
        return bool(self._inbox[kind][-1 - self._sizes[kind]] & 2)

    def _accesses(self, kind: int, messages: Sequence[bytes]) -> np.ndarray:
        return self._answers(kind, b"".join(messages), len(messages))

    def _answers(self, kind: int, messages: bytes, count: int) -> np.ndarray:
        self._converse(messages, lambda: self._count(kind) >= count)
        if self._count(kind) < count:
            what = "memory does" if kind in [*Order] else "core's registers do"
            raise ToolError(f"on {self._name}, the {what} not answer; build it again")
        return self._take(kind)

    def _converse(self, data: bytes, done: Callable[[], bool]) -> None:
        sent = 0
        asked = moved = time.monotonic()
        while (sent < len(data) or not done()) and asked < moved + _HUNG_SECONDS:
            asked = time.monotonic()
            taken, said = self._line.exchange(data[sent : sent + LARGEST_REQUEST])
            if taken or (said and not done()):
                sent, moved = sent + taken, time.monotonic()
                advance(sent, len(data))
            self._sort(said)

    def _sort(self, said: bytes) -> None:
        unread, at = self._unread + said, 0
        while at < len(unread):
            if (kind := unread[at] >> 2) not in self._sizes:
                raise ToolError(f"the board on {self._name} has lost its place; was it reset?")
            if (end := at + 1 + self._sizes[kind]) > len(unread):
                break
            self._inbox[kind] += unread[at:end]
            at = end
        self._unread = unread[at:]

    def _count(self, kind: int) -> int:
        return len(self._inbox[kind]) // (1 + self._sizes[kind])

    def _take(self, kind: int) -> np.ndarray:
        taken, self._inbox[kind] = self._inbox[kind], bytearray()
        return np.frombuffer(taken, np.uint8).reshape(-1, 1 + self._sizes[kind])


@contextmanager
def connect(port: str, baud: int, core: Core, *, live: bool = False) -> Iterator[Link]:
    try:
        with serial.Serial(
            port, baud, timeout=0.02, write_timeout=_HUNG_SECONDS, exclusive=True
        ) as opened:
            yield Link(Line(opened), core, port, live=live)
    except OSError as error:  # as pyserial's are
        raise ToolError(f"cannot use --port {port}: {error.strerror or error}") from None
