"""The parameters of a core's port to off-chip memory."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf
from typing import Any, Self

from rasterloom.gen.edge_parameters import (
    VideoParameters,
    address_option,
    burst_option,
    width_option,
)
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import flag, option
from rasterloom.gen.parameters import ImageParameters, Parameters
from rasterloom.gen.targets import TARGETS
from rasterloom.hdl.axi.settings import Setting
from rasterloom.hdl.memory import PAGE_BYTES, MemoryBus

_PAGE_HELP = f"address of the core's store, over {PAGE_BYTES}"


def page_option(**rules: Any) -> int:
    return option(0, _PAGE_HELP, limits=(0, 2**32 - 2), **rules)


def enable_option() -> bool:
    help = "take no frame, and leave memory alone, until the register enable is set"
    return option(False, help, added=True)


class MemoryPortParameters(ImageParameters):
    """A core's class works out `axi_width`, if it is not given."""

    axi_width: int = width_option()
    max_burst: int = burst_option()
    address_bits: int = address_option(36)

    @property
    def bus(self) -> MemoryBus:
        return MemoryBus(
            data_bits=self.axi_width, address_bits=self.address_bits, max_burst=self.max_burst
        )


class OptionalPortParameters(VideoParameters):
    """Those of a core of which only tracing shows whether it has a memory port.

    If it has, its `Design` adds the register `memory_page`.
    """

    memory_page: int = page_option(added=True)
    wait_for_enable: bool = enable_option()
    frame_store: str = option(
        "auto",
        "where whole frames wait; auto keeps each on the chip that fits a quarter of its RAM",
        choices=("auto", "on-chip", "off-chip"),
        added=True,
    )

    def with_settings(self, raw: Mapping[str, Any]) -> Self:
        page, rest = self._split(raw)
        return replace(super().with_settings(rest), **page)

    def reloaded(self, given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        page, rest = self._split(given)
        values, figures = super().reloaded(rest)
        return values | page, figures

    def _split(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        page = {n: values[n] for n in values.keys() & {"memory_page"} if self.options()[n].added}
        return page, {name: each for name, each in values.items() if name not in page}


_STORE_FLAGS = ("memory_page", "wait_for_enable")
PORT_FLAGS = ("axi_width", "max_burst", "address_bits", *_STORE_FLAGS)


def require_port(p: Parameters) -> Any:
    """`p`, whose `PORT_FLAGS` must be the port's."""
    own = (name for name in PORT_FLAGS if not p.options()[name].added)
    if isinstance(p, OptionalPortParameters) and (taken := next(own, None)):
        raise InputError(f"`{taken}` is taken in a kernel with a memory port; rename that argument")
    return p


def on_chip_bits(p: ImageParameters) -> float:
    """The most that a store of whole frames may have, and yet lie on the chip."""
    own, target = p.options().get("frame_store"), TARGETS[p.target]
    share = target.capacity["block_rams"] * target.block_ram_bits / 4
    where = p.as_dict()["frame_store"] if own and own.added else "auto"
    return {"auto": share, "on-chip": inf, "off-chip": 0}[where]


def require_no_store(p: ImageParameters) -> None:
    for name, each in p.options().items():
        if name in _STORE_FLAGS and each.added and getattr(p, name) != each.default:
            raise InputError(
                f"{flag(name)} is for a core with a memory port for frames of its own; leave it out"
            )


def require_addressable(needed: int, address_bits: int) -> None:
    """The largest job's buffers take so many bytes."""
    if needed > 1 << address_bits:
        raise InputError(
            f"--address-bits {address_bits} cannot reach the {needed:,} bytes of the "
            f"largest job; use {(needed - 1).bit_length()} or more"
        )


def page_setting(p: Any, size: int) -> Setting:
    """The register that places a store of `size` bytes. Also checks the flags that bear on it."""
    if p.wait_for_enable and p.control == "none":
        raise InputError("--wait-for-enable needs the register bus; leave --control none out")
    pages, page = range(((1 << p.address_bits) - size) // PAGE_BYTES + 1), p.memory_page
    if page not in pages:
        end = page * PAGE_BYTES + size
        raise InputError(
            f"--address-bits {p.address_bits} cannot reach the end of the core's store, at "
            f"{end:,} bytes; use {(end - 1).bit_length()} or more"
        )
    values = range(page, page + 1) if p.control == "none" else pages
    return Setting("memory_page", values, page, _PAGE_HELP)
