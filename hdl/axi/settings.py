"""The values that a circuit runs with, and where they lie in its register map."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from amaranth.lib import data

_LEAST_ADDRESS_BITS = 12
FIRST_SETTING = 0x40  # Below it is room for registers that every core has.
_FIRST_ARRAY = 0x400
# The offsets of the registers that only some kinds of core have.
START, DROPPED_BEATS, ENABLE = 0x14, 0x18, 0x1C


@dataclass(frozen=True)
class Setting:
    """A number, or an array of them if `reset` is a tuple. With only one value, a constant.

    An array that the circuit keeps `in_ram` reaches it as one write for each entry. The values
    are integers, of which `fraction` bits are behind the point.
    """

    name: str
    values: range
    reset: int | tuple[int, ...]
    help: str
    in_ram: bool = False
    fraction: int = 0

    @property
    def shape(self) -> Any:
        if not isinstance(self.reset, tuple):
            return self.values
        if self.in_ram:
            index = range(len(self.reset))
            return data.StructLayout({"write": 1, "index": index, "value": self.values})
        return data.ArrayLayout(self.values, len(self.reset))


def settings_layout(settings: Sequence[Setting]) -> data.StructLayout:
    """The layout of a `settings` port, from which a datapath learns each setting's range."""
    return data.StructLayout({setting.name: setting.shape for setting in settings})


@dataclass(frozen=True)
class Register:
    """One 32-bit word of the map, or one for each of `reset`. A write outside `values` is refused.

    Their step is a power of two.
    A negative value is written, and reads back, in two's complement.
    """

    name: str
    offset: int
    access: Literal["read-only", "read-write", "write-1-to-clear", "write-1-to-set"]
    reset: int | tuple[int, ...]
    values: range
    help: str
    fraction: int = 0

    @property
    def resets(self) -> tuple[int, ...]:
        return self.reset if isinstance(self.reset, tuple) else (self.reset,)

    @property
    def index_bits(self) -> int:
        """The low bits of a word address that choose among this register's words."""
        return (len(self.resets) - 1).bit_length()

    def writes(self, values: Iterable[int]) -> list[tuple[int, int]]:
        """The offsets and words that store `values`."""
        return [(self.offset + 4 * at, int(value) % (1 << 32)) for at, value in enumerate(values)]


_EXTRAS = (
    Register(
        "start", START, "write-1-to-set", 0, range(2), "1 starts a job, and stays until it ends"
    ),
    Register(
        "dropped_beats",
        DROPPED_BEATS,
        "read-only",
        0,
        range(1 << 32),
        "input beats that were dropped while waiting for a tuser",
    ),
    Register("enable", ENABLE, "read-write", 0, range(2), "while 0, no frame is accepted"),
)


def register_map(
    settings: Sequence[Setting],
    identity: int,
    status: Mapping[str, str],
    extras: Collection[int] = (),
    results: Mapping[str, int] = {},
    counts: Mapping[str, str] = {},
) -> list[Register]:
    """Every core's registers, those at the offsets in `extras`, single settings, and arrays.

    The `counts`, each with its meaning, are read-only and follow the single settings. The `results`
    come last, and have so many words each.
    """
    word, bits = range(1 << 32), range(1 << len(status))
    registers = [
        Register("id", 0x00, "read-only", identity, word, "checksum of the core's parameters"),
        Register(
            "status", 0x04, "write-1-to-clear", 0, word, "sticky bits that say what has happened"
        ),
        Register("irq_enable", 0x08, "read-write", bits[-1], word, "status bits that raise irq"),
        Register("frames", 0x0C, "read-only", 0, word, "frames or jobs that have been finished"),
        Register("hold", 0x10, "read-write", 0, range(2), "while 1, new settings wait"),
    ]
    taken = {each.name for each in settings}
    for extra in (each for each in _EXTRAS if each.offset in extras):
        name = extra.name
        while name in taken:  # A kernel's own argument keeps its name.
            name = f"core_{name}"
        registers.append(replace(extra, name=name))
    offset = FIRST_SETTING
    help = "what the latest frame gave on this output"
    kept = [Setting(name, word, (0,) * words, help) for name, words in results.items()]
    kept += [Setting(name, word, 0, meaning) for name, meaning in counts.items()]
    for each in sorted((*settings, *kept), key=lambda each: isinstance(each.reset, tuple)):
        size = 4
        if isinstance(each.reset, tuple):  # aligned to its size, so that decoding needs no adder
            size <<= (len(each.reset) - 1).bit_length()
            offset = -(-max(offset, _FIRST_ARRAY) // size) * size
        facts = each.reset, each.values, each.help, each.fraction
        access: Any = "read-only" if each in kept else "read-write"
        registers.append(Register(each.name, offset, access, *facts))
        offset += size
    return registers


def address_bits(registers: Sequence[Register]) -> int:
    last = registers[-1]
    return max((last.offset + 4 * len(last.resets) - 1).bit_length(), _LEAST_ADDRESS_BITS)
