"""Checks, on every clock edge, the rules that a core's ports must always keep."""

from typing import Any

from cocotb.triggers import RisingEdge

from rasterloom.sim.bench.script import Plan


class BenchError(AssertionError):
    """The core did something wrong. The message says what, in one line."""


class Watch:
    """No output is X, handshakes are low in reset, and an offered beat holds until it is taken.

    Attributes:
        cycle: clock edges so far.
        first_in: the cycle on which an input first took a beat.
        last_out: the cycle on which an output last gave one.
        last_moved: the cycle on which any port last did.
        waited: by prefix, for how many cycles each output's beat has been on offer.
    """

    def __init__(self, dut: Any, plan: Plan) -> None:
        self._dut = dut
        self._outputs = {name: getattr(dut, name) for name in plan.output_pins}
        self._sources = {f"{p.prefix}_tready": dut[f"{p.prefix}_tvalid"] for p in plan.inputs}
        self._sinks = {port.prefix: dut[f"{port.prefix}_tready"] for port in plan.outputs}
        self._held: dict[str, list[str] | None] = dict.fromkeys(self._sinks)
        self.waited = dict.fromkeys(self._sinks, 0)
        self.cycle = self.last_out = self.last_moved = 0
        self.first_in: int | None = None

    async def run(self) -> None:
        edge, reset = RisingEdge(self._dut.aclk), self._dut.aresetn
        handshakes = {*self._sources, *(f"{prefix}_tvalid" for prefix in self._sinks)}
        was_in_reset = False
        while True:
            await edge
            self.cycle += 1
            pins = {name: str(pin.value) for name, pin in self._outputs.items()}
            for name, bits in pins.items():
                if bits.strip("01"):
                    raise BenchError(f"{name} is {bits[:64]} on cycle {self.cycle}")
                if was_in_reset and name in handshakes and bits == "1":
                    raise BenchError(f"{name} is high in reset")
            for prefix in self._sinks:
                self._follow(prefix, pins, was_in_reset)
            if any(
                pins[ready] == "1" and valid.value == 1 for ready, valid in self._sources.items()
            ):
                self.last_moved = self.cycle
                self.first_in = self.first_in or self.cycle
            was_in_reset = reset.value == 0

    def _follow(self, prefix: str, pins: dict[str, str], was_in_reset: bool) -> None:
        valid, *payload = (pins[f"{prefix}_t{name}"] for name in ("valid", "data", "user", "last"))
        offered = payload if valid == "1" else None
        if self._held[prefix] not in (None, offered) and not was_in_reset:
            raise BenchError(f"{prefix} changed its beat while tready was low")
        held = self._held[prefix] = offered if self._sinks[prefix].value == 0 else None
        self.waited[prefix] = self.waited[prefix] + 1 if held else 0
        if offered and not held:
            self.last_out = self.last_moved = self.cycle
