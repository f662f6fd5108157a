"""Drives a Rasterloom core from Python. It needs only NumPy."""

import math
import mmap
import os
import select
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

_WORD = 1 << 32
_FIRST_SETTING = 0x40
_POLL_SECONDS = 1e-4
_READINGS = 100  # of a result, for one that no frame's end cuts through


class DriverError(Exception):
    """The core is another, has failed, or cannot do what was asked."""


class Bus(Protocol):
    """32-bit words at byte offsets. PYNQ's `MMIO` is one, and so is `Uio`."""

    def read(self, offset: int, /) -> int: ...

    def write(self, offset: int, word: int, /) -> None: ...


class Uio:
    """The first `size` bytes of a Linux UIO device, such as /dev/uio0, and its interrupt."""

    def __init__(self, path: str, size: int) -> None:
        self._file = os.open(path, os.O_RDWR | os.O_SYNC)
        self._words = np.frombuffer(mmap.mmap(self._file, size), np.uint32)

    def read(self, offset: int) -> int:
        return int(self._words[offset // 4])

    def write(self, offset: int, word: int) -> None:
        self._words[offset // 4] = word

    def sleep(self, seconds: float) -> None:
        """Until an interrupt, or for so long. Linux masks the interrupt each time it comes."""
        os.write(self._file, (1).to_bytes(4, sys.byteorder))
        if select.select([self._file], [], [], seconds)[0]:
            os.read(self._file, 4)

    def close(self) -> None:
        del self._words
        os.close(self._file)


class Layout(NamedTuple):
    """How a buffer lies in memory: row-major, with each side padded to one of the `multiples`."""

    shape: tuple[int, ...]
    multiples: tuple[int, ...]
    dtype: str

    @property
    def padded(self) -> tuple[int, ...]:
        return tuple(n + -n % each for n, each in zip(self.shape, self.multiples, strict=True))

    @property
    def bytes(self) -> int:
        return math.prod(self.padded) * np.dtype(self.dtype).itemsize

    def view(self, memory: Any) -> Any:
        """The elements in a buffer's `memory`, without the padding and without a copy."""
        whole = np.frombuffer(memory, self.dtype, math.prod(self.padded))
        return whole.reshape(self.padded)[tuple(map(slice, self.shape))]


class Core:
    """The core of this `MANIFEST`, on a `bus`. Packing and unpacking need no bus."""

    MANIFEST: ClassVar[Mapping[str, Any]]
    REGISTER_BYTES: ClassVar[int]

    def __init__(self, bus: Bus) -> None:
        self.bus = bus
        self._registers = {each["name"]: each for each in self.MANIFEST["registers"]}
        self._bits = {each["name"]: 1 << each["bit"] for each in self.MANIFEST["status"]}
        found, wanted = self.get("id"), self._registers["id"]["reset"]
        if found != wanted:
            raise DriverError(
                f"this core's id is {found:#010x}, and {self.MANIFEST['top']}'s is {wanted:#010x}; "
                "check the address, and use the driver that was generated with the Verilog"
            )

    @classmethod
    def on_uio(cls, path: str) -> "Core":
        return cls(Uio(path, cls.REGISTER_BYTES))

    def _word(self, offset: int, signed: bool = False) -> int:
        word = int(self.bus.read(offset))
        return word - _WORD if signed and word >= _WORD // 2 else word

    def get(self, name: str) -> Any:
        """A register, in its own units. A result has the channels of its stream on a last axis."""
        register = _named(self._registers, name, "register")
        if "stream" in register:
            return self._result(register)
        offsets = range(register["offset"], register["offset"] + 4 * register["words"], 4)
        values = np.array([self._word(each, register["min"] < 0) for each in offsets])
        values = values / (1 << register["fraction"]) if register["fraction"] else values
        return values.item() if isinstance(register["reset"], int) else values

    def _result(self, register: Mapping[str, Any]) -> Any:
        stream = self._stream("output", register["stream"])
        offsets = range(register["offset"], register["offset"] + 4 * register["words"], 4)
        for _ in range(_READINGS):
            before, words = self.get("frames"), [self._word(each) for each in offsets]
            if self.get("frames") == before:
                break
        else:
            raise DriverError(f"frames come faster than `{register['name']}` can be read")
        size = stream["height"], stream["width"]
        cells, channels, offset = np.array(words, "<u4").view(np.uint8).reshape(*size, -1), [], 0
        for channel in stream["channels"]:
            channels.append(_field(cells, offset, channel))
            offset += channel["bits"] + -channel["bits"] % 32
        return np.stack(channels, -1).squeeze()[()]

    def set(self, /, **values: Any) -> None:
        """Settings in their own units, which take effect together. All are written, or none."""
        writes = {name: self._writes(name, value) for name, value in values.items()}
        pairs = [pair for each in writes.values() for pair in each]
        with self.held():
            for offset, word in (each for each in pairs if each[0] >= _FIRST_SETTING):
                self.bus.write(offset, word)
        for offset, word in (
            each for each in pairs if each[0] < _FIRST_SETTING
        ):  # such as `enable`
            self.bus.write(offset, word)

    def _writes(self, name: str, value: Any) -> list[tuple[int, int]]:
        register = _named(self._registers, name, "register")
        scale, given = 1 << register["fraction"], np.ravel(value)
        if register["access"] != "read-write":
            raise DriverError(f"`{name}` is {register['access']}, and cannot be set")
        if given.size != register["words"]:
            raise DriverError(f"`{name}` takes {register['words']} numbers, not {given.size}")
        raw = _raw(given, register["fraction"], name)
        if not ((raw >= register["min"]) & (raw <= register["max"])).all():
            lo, hi = (e / scale if scale > 1 else e for e in (register["min"], register["max"]))
            raise DriverError(f"`{name}` takes {lo} to {hi}, and {value} is beyond that")
        if (raw % register.get("step", 1)).any():
            raise DriverError(f"`{name}` takes multiples of {register['step']}, not {value}")
        return [(register["offset"] + 4 * at, int(each) % _WORD) for at, each in enumerate(raw)]

    @contextmanager
    def held(self) -> Iterator[None]:
        """What is set meanwhile takes effect together, at the end."""
        offset = self._registers["hold"]["offset"]
        before = self._word(offset)
        self.bus.write(offset, 1)
        try:
            yield
        finally:
            self.bus.write(offset, before)

    def status(self) -> list[str]:
        """The names of the sticky bits that are set."""
        word = self.get("status")
        return [name for name, bit in self._bits.items() if word & bit]

    def _mask(self, names: Any) -> int:
        return sum({_named(self._bits, each, "status bit") for each in names})

    def clear(self, *names: str) -> None:
        """These status bits, or else all."""
        self.bus.write(self._registers["status"]["offset"], self._mask(names or self._bits))

    def interrupt_on(self, *names: str) -> None:
        """Only these status bits raise `irq`."""
        self.bus.write(self._registers["irq_enable"]["offset"], self._mask(names))

    def layout(self, buffer: str) -> Layout:
        """That of a buffer in a job with the present settings."""
        raise DriverError(f"the present kernel has no buffer `{buffer}`")

    def place(self, /, **buffers: Any) -> None:
        """Each is an address as the core sees it, or one of PYNQ's buffers.

        A frame buffer keeps its stride, unless it is given as an array of rows, which has its own.
        """
        frames = {e["buffer"]: e for e in self.MANIFEST["streams"] if "buffer" in e}
        page = self.MANIFEST.get("memory", {}).get("page_bytes", 1)
        pages: dict[str, int] = {}
        for name, given in buffers.items():
            address = getattr(given, "device_address", given)
            if name in frames:
                pages |= self._frame_at(frames[name], address, given)
                continue
            if f"{name}_page" not in self._registers:
                raise DriverError(f"this core has no buffer `{name}`")
            if address % page:
                raise DriverError(f"`{name}` is at {address:#x}, which is no multiple of {page}")
            if hasattr(given, "device_address"):
                needed = self.MANIFEST["memory"].get("bytes") or self.layout(name).bytes
                if given.nbytes < needed:
                    raise DriverError(f"`{name}` needs {needed} bytes, and has {given.nbytes}")
            pages[f"{name}_page"] = address // page
        self.set(**pages)

    def _frame_at(self, port: Mapping[str, Any], address: int, given: Any) -> dict[str, int]:
        """The settings that place a frame buffer. An array must hold what is known to go there."""
        name, (high, low) = port["buffer"], divmod(address, _WORD)
        settings = {f"{name}_address": low}
        if high or f"{name}_address_high" in self._registers:
            settings[f"{name}_address_high"] = high
        if not hasattr(given, "device_address"):
            return settings
        rows, columns = self._size(port)
        stride = length = columns * port["pixel_bits"] // 8
        if f"{name}_stride" in self._registers:
            stride = given.strides[0] if given.ndim > 1 else self.get(f"{name}_stride")
            settings[f"{name}_stride"] = stride
        spanned = len(given) * stride if given.ndim > 1 and stride else given.nbytes
        if stride < length or spanned < (rows - 1) * stride + length:
            raise DriverError(
                f"`{name}` needs {rows} rows of {length} bytes; give more, or only its address"
            )
        return settings

    def _size(self, port: Mapping[str, Any]) -> tuple[int, int]:
        """The rows and pixels of a frame with the present settings, or else the most."""
        if "limit" in port:
            return 1, port["limit"] + 1
        if "views" in port or port["size_of_inputs"]:
            rows, columns = map(self.get, self.MANIFEST["sides"])
            return rows, columns * port.get("views", 1)
        return port["height"], port["width"]

    @classmethod
    def _line_bytes(cls, port: Mapping[str, Any], width: int) -> int:
        """From one line to the next. In a frame buffer, that is its stride after reset."""
        stride = f"{port.get('buffer')}_stride"
        for register in (each for each in cls.MANIFEST["registers"] if each["name"] == stride):
            return int(register["reset"])
        size: int = -(-width // _lanes(port)) * _beat_bytes(port)
        return size + -size % _word_bytes(port) if port["framing"] == "video" else size

    def start(self) -> None:
        """Start a job, with the status cleared."""
        starts = [e["offset"] for e in self._registers.values() if e["access"] == "write-1-to-set"]
        if not starts:
            raise DriverError("this core does no jobs; it starts when its input does")
        if self._word(starts[0]):
            raise DriverError("a job is still running; wait() for it")
        self.clear()
        self.bus.write(starts[0], 1)

    def wait(self, seconds: float = 60) -> None:
        """Until the job is done. On `Uio` it sleeps until the interrupt."""
        end = time.monotonic() + seconds
        while not self.get("status") & self._mask(["done"]):
            if (left := end - time.monotonic()) <= 0:
                raise DriverError(f"the job is not done after {seconds} s")
            if isinstance(self.bus, Uio):
                self.bus.sleep(min(left, 0.1))  # The interrupt may not be wired.
            else:
                time.sleep(_POLL_SECONDS)
        if faults := [each for each in self.status() if each != "done"]:
            raise DriverError(f"the job ended with {' and '.join(faults)}; check its addresses")

    @classmethod
    def _stream(cls, direction: str, name: str | None) -> Any:
        streams = {e["name"]: e for e in cls.MANIFEST["streams"] if e["direction"] == direction}
        return _named(streams, next(iter(streams), "") if name is None else name, direction)

    @classmethod
    def pack(cls, image: Any, stream: str | None = None) -> Any:
        """The bytes of each line for an input, or else the first, with any channels last.

        Several frames for a plain, packed port give the bytes of each frame, in whole words.
        """
        port, values = cls._stream("input", stream), np.asarray(image)
        lanes, channels = _lanes(port), port["channels"]
        values = values[..., None] if len(channels) == 1 and values.ndim < 3 else values
        if values.ndim < 2 or values.shape[-1] != len(channels):
            raise DriverError(f"`{port['name']}` takes {len(channels)} channels on the last axis")
        beats = -(-values.shape[-2] // lanes)
        data = np.zeros((*values.shape[:-2], beats, _beat_bytes(port)), np.uint8)
        for number, channel in enumerate(channels):
            bits, own = channel["bits"], values[..., number]
            raw = _raw(own, channel["fraction"], port["name"])
            least = -(1 << bits - 1) if channel["signed"] else 0
            if not ((raw >= least) & (raw < least + (1 << bits))).all():
                raise DriverError(f"a value does not fit the {bits} bits of `{port['name']}`")
            for lane in range(lanes):
                own = raw[..., lane::lanes].astype(np.int64) & (1 << bits) - 1
                offset = lane * port["pixel_bits"] + channel["offset"]
                for byte, place in _bytes_of(offset, bits):
                    part = own >> place if place >= 0 else own << -place
                    data[..., : own.shape[-1], byte] |= part.astype(np.uint8)
        lines = data.reshape(*data.shape[:-2], -1)
        gap = cls._line_bytes(port, values.shape[-2]) - lines.shape[-1]
        if gap < 0:
            raise DriverError(f"`{port['name']}` takes no lines of {values.shape[-2]} pixels")
        if (
            lines.ndim > 2
            and "dtype" in port
            and port["framing"] == "plain"
            and "buffer" not in port
        ):
            lines = lines.reshape(*lines.shape[:-2], -1)
            gap = -lines.shape[-1] % _word_bytes(port)
        return np.pad(lines, [(0, 0)] * (lines.ndim - 1) + [(0, gap)])

    @classmethod
    def view(cls, memory: Any, stream: str | None, height: int, width: int, stride: int = 0) -> Any:
        """A packed frame in `memory`, as raw integers with the channels last, and with no copy.

        `stream` is a frame buffer's or an output's name, or else an input's. Give the `stride` if
        you have changed a frame buffer's.
        """
        streams = {e.get("buffer", e["name"]): e for e in cls.MANIFEST["streams"]}
        port = _named(streams, stream, "stream") if stream else cls._stream("output", None)
        if "dtype" not in port:
            raise DriverError("only a core with --bus-width or --io memory has such frames")
        kind, line = np.dtype(port["dtype"]), stride or cls._line_bytes(port, width)
        if (size := memoryview(memory).nbytes) < (height - 1) * line + width * _beat_bytes(port):
            raise DriverError(f"{height} lines of {line} bytes do not fit in {size} bytes")
        strides = line, port["pixel_bits"] // 8, kind.itemsize
        return np.ndarray((height, width, len(port["channels"])), kind, memory, 0, strides)

    @classmethod
    def unpack(cls, data: Any, stream: str | None = None, *, width: int | None = None) -> Any:
        """The lines in these bytes of an output, or else the first, with any channels last.

        The `width` is the largest unless given. Endless samples, and a list, are one line.
        """
        port, flat = cls._stream("output", stream), np.frombuffer(data, np.uint8)
        lanes, size = _lanes(port), _beat_bytes(port)
        is_line = "width" not in port
        width = width or (len(flat) // size * lanes if is_line else port["width"])
        beats = -(-width // lanes)
        line = beats * size if is_line else cls._line_bytes(port, width)
        count, rest = divmod(len(flat), line or 1)
        if not (beats and count) or rest >= _word_bytes(port):
            raise DriverError(f"{len(flat)} bytes are no whole lines of {width} pixels")
        lines = flat[: count * line].reshape(count, -1)[:, : beats * size].reshape(-1, beats, size)
        channels = [
            np.stack(
                [_field(lines, n * port["pixel_bits"] + e["offset"], e) for n in range(lanes)], -1
            ).reshape(len(lines), -1)[:, :width]
            for e in port["channels"]
        ]
        found = channels[0] if len(channels) == 1 else np.stack(channels, -1)
        return found[0] if is_line else found

    @classmethod
    def unpack_list(cls, data: Any, stream: str | None = None) -> tuple[Any, bool]:
        """The items in a list's bytes, which end in its marker, and whether any were lost."""
        items = cls.unpack(data, stream)
        return items[:-1], bool(np.any(items[-1]))


def _named(known: Mapping[str, Any], name: str, what: str) -> Any:
    if name not in known:
        raise DriverError(f"this core has no {what} `{name}`; it has {', '.join(known) or 'none'}")
    return known[name]


def _raw(values: Any, fraction: int, name: str) -> Any:
    """The nearest integers, with so many bits behind the point. Whole numbers must be whole."""
    if fraction:
        return np.floor(values * float(1 << fraction) + 0.5)
    if values.dtype.kind == "f" and (values != np.floor(values)).any():
        raise DriverError(f"`{name}` takes whole numbers")
    return values


def _lanes(port: Mapping[str, int]) -> int:
    """A packed port's pixels follow each other as if each were a beat."""
    return 1 if "dtype" in port else port["pixels_per_beat"]


def _beat_bytes(port: Mapping[str, int]) -> int:
    return -(-port["pixel_bits"] * _lanes(port) // 8)


def _word_bytes(port: Mapping[str, int]) -> int:
    return port.get("word_bits", 8) // 8


def _bytes_of(offset: int, bits: int) -> list[tuple[int, int]]:
    """Each byte that a field touches, and the place in the field of that byte's lowest bit."""
    return [(byte, 8 * byte - offset) for byte in range(offset // 8, (offset + bits + 7) // 8)]


def _field(data: Any, offset: int, channel: Mapping[str, Any]) -> Any:
    """A `channel` in its own units, from this bit of the bytes on the last axis."""
    raw, spare = np.zeros(data.shape[:-1], np.int64), 64 - channel["bits"]
    for byte, place in _bytes_of(offset, channel["bits"]):
        part = data[..., byte].astype(np.int64)
        raw |= part << place if place >= 0 else part >> -place
    raw = raw << spare >> spare if channel["signed"] else raw & (1 << channel["bits"]) - 1
    return raw / (1 << channel["fraction"]) if channel["fraction"] else raw
