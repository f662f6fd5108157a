"""The cocotb test module. It runs inside the simulator, and drives the plan in its folder."""

import itertools
import json
import logging
import pickle
import random
from asyncio import CancelledError
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.task import Task
from cocotb.triggers import ClockCycles, RisingEdge, select
from cocotbext.axi import (
    AxiBus,
    AxiLiteBus,
    AxiLiteMaster,
    AxiRam,
    AxiResp,
    AxiStreamBus,
    AxiStreamFrame,
    AxiStreamSink,
    AxiStreamSource,
)

from rasterloom.hdl.video import VideoPort
from rasterloom.sim.beats import Beats
from rasterloom.sim.bench import steps
from rasterloom.sim.bench.ram import Regions
from rasterloom.sim.bench.watch import BenchError, Watch
from rasterloom.sim.metrics.mismatches import first_difference, first_wrong

PLAN: steps.Plan = pickle.loads(Path("plan.pickle").read_bytes())

_POLL = 8  # cycles
_STATUS_LAG = 4
_NOT_KEPT = np.uint8(0xA5)


class Output:
    """A sink, and the beats that it has received and that no step has yet asked for."""

    def __init__(self, port: VideoPort, sink: Any) -> None:
        self.port, self.sink = port, sink
        self._received: list[tuple[int, ...]] = []

    def has(self, beats: int) -> bool:
        while not self.sink.empty():
            line = self.sink.recv_nowait(compact=False)
            size = self.port.word_bits // 8 or 1  # of a beat, in the sink's elements
            for at in range(0, len(line.tdata), size):
                word, keep = line.tdata[at], 0
                if self.port.word_bits:
                    word = int.from_bytes(line.tdata[at : at + size], "little")
                    keep = sum(each << n for n, each in enumerate(line.tkeep[at : at + size]))
                user = line.tuser[at] if self.port.has_user else 0
                self._received.append((word, user, at + size == len(line.tdata), keep))
        return len(self._received) >= beats

    def take(self, beats: int, *, at_end: bool) -> Beats:
        if at_end:
            del self._received[:-beats]
        taken, self._received = self._received[:beats], self._received[beats:]
        return Beats.of(taken, self.port)

    def clear(self) -> None:
        self.sink.clear()
        self._received.clear()


class Bench:
    """cocotbext-axi's bus models round one core."""

    def __init__(self, dut: Any, case: steps.Case) -> None:
        self._dut, self._case, self._clock = dut, case, dut.aclk
        self._random = random.Random(f"{PLAN.seed} {case.name}")
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)

        def attach(model: Any, port: VideoPort) -> Any:
            bus, lanes = AxiStreamBus.from_prefix(dut, port.prefix), None if port.word_bits else 1
            return model(bus, dut.aclk, dut.aresetn, reset_active_level=False, byte_lanes=lanes)

        self._sources = [attach(AxiStreamSource, port) for port in PLAN.inputs]
        self._outputs = [Output(port, attach(AxiStreamSink, port)) for port in PLAN.outputs]
        # What `Pace` slows down: the models that send, and by channel those that receive.
        self._senders = [*self._sources]
        self._receivers = {f"{each.port.prefix}_t": each.sink for each in self._outputs}
        if prefix := PLAN.memory:
            self._memory = Regions(1 << len(dut[f"{prefix}_araddr"]))
            bus = AxiBus.from_prefix(dut, prefix)
            ram = AxiRam(bus, dut.aclk, dut.aresetn, reset_active_level=False, mem=self._memory)
            write, read = ram.write_if, ram.read_if
            self._senders += [read.r_channel, write.b_channel]
            taking = {"ar": read.ar_channel, "aw": write.aw_channel, "w": write.w_channel}
            self._receivers |= {f"{prefix}_{name}": each for name, each in taking.items()}
        if PLAN.registers:
            bus = AxiLiteBus.from_prefix(dut, "s_axil")
            self._bus = AxiLiteMaster(bus, dut.aclk, dut.aresetn, reset_active_level=False)
            write, read = self._bus.write_if, self._bus.read_if
            for channel in (write.aw_channel, write.w_channel, write.b_channel, read.r_channel):
                channel.set_pause_generator(self._stalls())
        self.watch = Watch(dut, PLAN)
        self._feeding: list[Task[None] | None] = [None] * len(self._sources)
        self._frames = 0

    async def run(self) -> None:
        for step in (steps.Reset(), *self._case.steps, steps.Drain()):
            await self._perform(step)
        ended = self.watch.cycle
        await ClockCycles(self._clock, self._case.silence)
        if not PLAN.inputs and self.watch.last_moved > ended:
            raise BenchError("the core used memory with no job to do")
        if any(o.has(1) or o.sink.active or o.sink.bus.tvalid.value for o in self._outputs):
            raise BenchError(f"more pixels came out after frame {self._frames}, the last")

    async def _perform(self, step: steps.Step) -> None:
        match step:
            case steps.Reset():
                await self._reset()
            case steps.Pace(sources, sink):
                for sender in self._senders:
                    sender.set_pause_generator(self._pauses(sources))
                for channel, receiver in self._receivers.items():
                    receiver.set_pause_generator(self._pauses(sink, channel))
            case steps.Send(feeds, interval):
                self._feeding = [
                    cocotb.start_soon(self._feed(source, feed, interval, after))
                    for source, feed, after in zip(self._sources, feeds, self._feeding, strict=True)
                ]
            case steps.Drain():
                if not await self._until(self._drained):
                    raise BenchError("the core stopped taking input")
                await ClockCycles(self._clock, 2 * _POLL)  # through the queue at the input
            case steps.Expect():
                await self._expect(step)
            case steps.Recover(frame):
                await self._perform(steps.Drain())
                await self._until(
                    lambda: self.watch.cycle - self.watch.last_moved > self._case.silence
                )
                if frame is not None:
                    await self._expect(steps.Expect([frame]), at_end=True)
            case steps.Status():
                await self._status(step)
            case steps.Load():
                self._memory.load(step)
            case steps.Wait(cycles):
                await (self._job_done() if cycles is None else ClockCycles(self._clock, cycles))
            case steps.Compare(name, address, layout, expected):
                found = layout.elements(self._memory[address : address + layout.bytes])
                if wrong := first_wrong(found, expected):
                    raise BenchError(f"{name}: {wrong}")
            case steps.Write() | steps.Read():
                timeout = ClockCycles(self._clock, self._case.timeout)
                if (await select(self._access(step), timeout))[0]:
                    raise BenchError(f"the register bus did not answer at {step.offset:#x}")

    async def _reset(self) -> None:
        self._dut.aresetn.value = 0
        await ClockCycles(self._clock, 3)
        for model in (*self._sources, *self._outputs):
            model.clear()
        self._dut.aresetn.value = 1
        await ClockCycles(self._clock, PLAN.starting_cycles)

    def _stalls(self) -> Iterator[bool]:
        """Mostly short runs, and now and then one long enough to fill a queue."""
        for paused in itertools.cycle((False, True)):
            yield from [paused] * self._random.choice((1, 1, 1, 2, 3, 5, 8, 40))

    def _pauses(self, pace: steps.SourcePace | steps.SinkPace, channel: str = "") -> Iterator[bool]:
        match pace:
            case "random":
                return self._stalls()
            case "sparse":
                return (self._random.randrange(16) > 0 for _ in itertools.count())
            case "reluctant":
                return (self.watch.waited[channel] % 7 != 6 for _ in itertools.count())
        return itertools.repeat(pace == "blocked")

    async def _feed(
        self, source: Any, feed: steps.Feed, interval: int | None, after: Task[None] | None
    ) -> None:
        if after is not None:
            await after
        for part in feed:
            if isinstance(part, int):
                await source.wait()
                if part:
                    await ClockCycles(self._clock, part)
            elif interval is None:
                await self._offer(source, part)
            else:
                await self._drive(source.bus, part, interval)

    async def _offer(self, source: Any, beats: Beats) -> None:
        """The source ends whatever it is given with `tlast`, so a broken-off line goes by hand."""
        if size := beats.keep.shape[1]:
            beats = replace(beats, data=np.where(beats.keep, beats.data, _NOT_KEPT))
        ends = (np.flatnonzero(beats.last) + 1).tolist()
        for start, end in itertools.pairwise([0, *ends]):
            line = beats[start:end]
            data, keep = line.data.tobytes(), line.keep.ravel().astype(int).tolist()
            users = line.user.repeat(size or 1).astype(int).tolist()
            source.send_nowait(
                AxiStreamFrame(data if size else line.words(), keep or None, tuser=users)
            )
        if rest := beats[max(ends, default=0) :]:
            await source.wait()
            await self._drive(source.bus, rest, 1, waits=True)

    async def _drive(self, bus: Any, beats: Beats, interval: int, *, waits: bool = False) -> None:
        edge = RisingEdge(self._clock)
        for word, user, last, keep in zip(
            beats.words(), beats.user, beats.last, beats.keep, strict=True
        ):
            bus.tdata.value, bus.tlast.value, bus.tvalid.value = word, int(last), 1
            if hasattr(bus, "tuser"):
                bus.tuser.value = int(user)
            if len(keep):
                bus.tkeep.value = sum(int(each) << n for n, each in enumerate(keep))
            await edge
            while waits and not bus.tready.value:
                await edge
            bus.tvalid.value = 0
            if interval > 1:
                await ClockCycles(self._clock, interval - 1)

    def _drained(self) -> bool:
        fed = all(task is None or task.done() for task in self._feeding)
        return fed and all(source.idle() for source in self._sources)

    async def _until(self, done: Callable[[], bool], poll: int = _POLL) -> bool:
        """Whether `done` came true before the core hung."""
        began = self.watch.cycle
        while not done():
            if self.watch.cycle - max(self.watch.last_moved, began) > self._case.timeout:
                return False
            await ClockCycles(self._clock, poll)
        return True

    async def _expect(self, step: steps.Expect, *, at_end: bool = False) -> None:
        for frames in step.frames:
            self._frames += 1
            for output, frame in zip(self._outputs, frames, strict=True):
                due = output.port.beats(*frame.shape[:2])
                await self._until(partial(output.has, due))
                if wrong := first_difference(output.take(due, at_end=at_end), frame, output.port):
                    where = f" of {output.port.name}" * (len(frames) > 1)
                    raise BenchError(f"frame {self._frames}{where}: {wrong}")
        taken = self.watch.last_out - (self.watch.first_in or 0)
        if step.within is not None and taken > step.within:
            raise BenchError(f"the frame took {taken} cycles; the manifest allows {step.within}")

    async def _job_done(self) -> None:
        if not await self._until(lambda: bool(int(self._dut.status.value) & 1), poll=1):
            raise BenchError("the job never ended")
        asked, answered = (self.watch.beats[f"{PLAN.memory}_{each}"] for each in ("aw", "b"))
        if answered != asked:
            raise BenchError(f"the job was done with {asked - answered} writes unanswered")

    async def _status(self, step: steps.Status) -> None:
        await ClockCycles(self._clock, _STATUS_LAG)
        bits = int(self._dut.status.value)
        faults = {name for bit, name in enumerate(PLAN.status) if bits >> bit & 1}
        if faults != step.faults:
            raise BenchError(f"status shows {sorted(faults)}, expected {sorted(step.faults)}")
        if bool(self._dut.irq.value) != step.irq:
            raise BenchError(f"irq is {self._dut.irq.value} with status {sorted(faults)}")

    async def _access(self, step: steps.Write | steps.Read) -> None:
        names = {each.offset: each.name for each in PLAN.registers}
        name = names.get(step.offset & ~3, f"{step.offset:#x}")
        if isinstance(step, steps.Write):
            reply = await self._bus.write(step.offset, step.value.to_bytes(step.size, "little"))
            if (reply.resp != AxiResp.OKAY) != step.refused:
                raise BenchError(f"writing {step.value} to {name} was answered {reply.resp.name}")
        else:
            read = await self._bus.read(step.offset, 4)
            value = int.from_bytes(read.data, "little") if read.resp == AxiResp.OKAY else None
            if value != step.value:
                raise BenchError(f"register {name} reads {value}, expected {step.value}")


@cocotb.test
@cocotb.parametrize(number=range(len(PLAN.cases)))
async def case(dut: Any, number: int) -> None:
    """Run one case, and print its outcome on a line of its own for `run_bench` to read."""
    planned = PLAN.cases[number]
    dut.aresetn.value = 0
    bench = Bench(dut, planned)
    # A clock in C++ is safe, since all stimulus is written in answer to its edges.
    Clock(dut.aclk, 10, "ns", impl="gpi").start(start_high=False)
    failure = None
    try:
        try:
            await select(bench.run(), bench.watch.run())
        except CancelledError:  # A bus model stops the test if it meets an X before the watch does.
            bench.watch.defined_outputs()
            raise
    except BenchError as error:
        failure = str(error)
        raise
    except BaseException as error:
        failure = f"the bench stopped: {error!r}"
        raise
    finally:
        outcome = {"name": planned.name, "failure": failure, "cycles": bench.watch.cycle}
        print(f"\noutcome {json.dumps(outcome)}", flush=True)
