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
        last_out: the cycle on which the output last gave one.
        last_moved: the cycle on which any port last did.
        waited: for how many cycles the beat now on the output has been on offer.
    """

    def __init__(self, dut: Any, plan: Plan) -> None:
        self._dut = dut
        self._outputs = {name: getattr(dut, name) for name in plan.output_pins}
        self._sources = [(dut[f"{p.prefix}_tvalid"], f"{p.prefix}_tready") for p in plan.inputs]
        self._prefix = plan.output.prefix
        self.cycle = self.last_out = self.last_moved = self.waited = 0
        self.first_in: int | None = None

    async def run(self) -> None:
        edge, reset = RisingEdge(self._dut.aclk), self._dut.aresetn
        ready = self._dut[f"{self._prefix}_tready"]
        valid, *payload = (f"{self._prefix}_t{n}" for n in ("valid", "data", "user", "last"))
        handshakes = [valid, *(name for _, name in self._sources)]
        was_in_reset, held = False, None
        while True:
            await edge
            self.cycle += 1
            pins = {name: str(pin.value) for name, pin in self._outputs.items()}
            for name, bits in pins.items():
                if bits.strip("01"):
                    raise BenchError(f"{name} is {bits} on cycle {self.cycle}")
                if was_in_reset and name in handshakes and bits == "1":
                    raise BenchError(f"{name} is high in reset")

            offered = [pins[name] for name in payload] if pins[valid] == "1" else None
            if held is not None and offered != held and not was_in_reset:
                raise BenchError(f"{self._prefix} changed its beat while tready was low")
            held = offered if ready.value == 0 else None
            self.waited = self.waited + 1 if held else 0
            if offered and not held:
                self.last_out = self.last_moved = self.cycle
            if any(pins[name] == "1" and pin.value == 1 for pin, name in self._sources):
                self.last_moved = self.cycle
                self.first_in = self.first_in or self.cycle
            was_in_reset = reset.value == 0
