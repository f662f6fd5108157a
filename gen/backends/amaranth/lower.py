"""Builds the logic and registers of a scheduled graph."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from amaranth.hdl import Assert, Cat, Const, Module, Shape, Signal, Value
from amaranth.lib.memory import Memory

from rasterloom.gen.attribution import SHELL, charged
from rasterloom.gen.backends.amaranth.modules import Block
from rasterloom.gen.backends.amaranth.naming import Names, identifier
from rasterloom.gen.backends.amaranth.ones import constant_ones
from rasterloom.gen.backends.amaranth.partition import Part, partition
from rasterloom.gen.backends.amaranth.storage import LARGEST_LOAD, READS, WRITES, Storage
from rasterloom.gen.ir.axes import Axes, broadcast, gathered_lanes
from rasterloom.gen.ir.graph import WIRING, Node, Op, Words, reachable
from rasterloom.gen.ir.operators import build
from rasterloom.gen.model.technology import is_memory_read
from rasterloom.gen.passes.lanes.line_buffer import ROWS_READ, ROWS_WRITTEN
from rasterloom.gen.passes.routing import NEAR_LANES, NEAR_MULTIPLIERS, is_broadcast
from rasterloom.gen.passes.schedule import Schedule
from rasterloom.hdl.delay import Replica, shift_register

_PLAIN = (Op.ADD, Op.SUBTRACT, Op.AND, Op.OR, Op.XOR, Op.SELECT)
# These have no registers of their own: they are their operands' registers.
_VIEWS = (Op.GATHER, Op.UNPACK, Op.NEXT)


class Stages:
    """Adds a graph to `m`. The stages never stall; `valid[stage]` marks those that hold a beat.

    `wires` drives the graph's inputs by name. Take the results with `at`, and then `close` it.
    A lane is built once if the `platform` can repeat it. Amaranth's simulator has no platform,
    and there declared bounds become assertions.
    """

    def __init__(
        self,
        m: Module,
        schedule: Schedule,
        wires: Mapping[str, Value],
        entering: Value,
        platform: Any,
        shared: Mapping[Words, Any],
    ) -> None:
        self._m, self._schedule, self._wires, self._checked = m, schedule, wires, platform is None
        self._repeated: Any = getattr(platform, "get_repeated", None)
        self._names, self._ones = Names(schedule.nodes), constant_ones(reachable(schedule.outputs))
        # A step of a statement is written out in its only user, if that shares its stage.
        uses = Counter(each for node in schedule.nodes for each in node.operands)
        uses.update(schedule.outputs)
        steps = (each for each in self._names.steps if uses[each] == 1)
        self._inline = {each for each in steps if each.op in _PLAIN}
        # Within its module: a node's value as soon as it is ready, and its signals by stage.
        self._logic: dict[Node, Sequence[Value]] = {}
        self._signals: dict[Node, dict[int, Sequence[Signal]]] = defaultdict(dict)
        self._lanes: dict[tuple[Node, int], Sequence[Value]] = {}
        self._loads: Counter[object] = Counter()
        self._replicas: dict[object, Value] = {}
        # The bits of one lane that each of its ports steers.
        self._steered: Counter[tuple[Block, str, Node, int]] = Counter()

        stages = max([schedule.depth, *schedule.stage.values()])
        valid: Any = Signal(name="valid")
        valid.src_loc = charged(valid.src_loc, SHELL)
        self.valid = [entering, *shift_register(m, entering, stages, named_after=valid, initial=0)]

        nodes = [node for node in schedule.nodes if node.op not in _VIEWS]
        # The text follows this order. An elastic delay is ready before it takes its operand.
        nodes.sort(key=lambda node: min(schedule.stage[node], schedule.ready(node)))
        self._blocks: dict[Part | None, Block] = {None: Block("", None, m)}
        self._home = {node: self._block(part, node) for node, part in partition(nodes).items()}
        storage = {
            block: Storage(block.m, schedule, self, shared) for block in self._blocks.values()
        }
        for node in nodes:
            if node.op in READS:
                word = storage[self._home[node]].read(node)
                self._logic[node] = _unpacked(word, node)
            elif node.op is not Op.WRITE:
                self._logic[node] = self._build(node)
        for node in nodes:
            if node.op in WRITES:
                storage[self._home[node]].write(node)

    def close(self) -> None:
        """Delay each value to the stages that have asked for it, and add the modules."""
        for (block, name, flag, stage), bits in self._steered.items():
            copies = self._steering_lanes(flag, stage, bits, block.axes)
            block.inputs[name] = block.inputs[name][0], copies
        for node, signals in self._signals.items():
            self._delay(node, signals)
        names = Names()
        names.fresh("queue")  # the pipeline's
        for block in self._blocks.values():
            block.close(self._m, names, self._repeated)

    def at(self, node: Node, stage: int, like: Node | None = None) -> Value:
        """The node's value for the beat in `stage`.

        Lanes are packed as by `Op.PACK`, with the range and the axes of the node that it is `like`.
        """
        like = like or node
        lanes = self.lanes(node, stage, like.axes)
        return Cat(_resized(each, like.range.shape) for each in lanes) if like.axes else lanes[0]

    def lanes(self, node: Node, stage: int, axes: Axes | None = None) -> Sequence[Value]:
        """Each lane in `stage`, broadcast to `axes`. All users share one chain of registers."""
        key = (node, stage if node in self._schedule.stage else 0)
        if key not in self._lanes:
            if not (block := self._home.get(node)):
                self._lanes[key] = self._view(node, stage)
            elif block.axes:
                [port] = self._named(node, stage)
                self._lanes[key] = self._new(node, stage, node.lanes)
                block.outputs[port.name] = port, self._lanes[key]
            else:
                self._lanes[key] = self._inside(node, stage)
        return broadcast(self._lanes[key], node.axes, axes or node.axes)

    def wire(self, name: str) -> Value:
        return self._wires[name]

    def signal(self, node: Node) -> Signal:
        """For the value of a memory or a delay, with all its lanes."""
        name = self._name(node, self._schedule.ready(node))
        if node.axes:
            return _signal(node, name, Shape(node.bits))
        initial = node.detail.initial if node.op is Op.PREVIOUS else None
        return _signal(node, name, node.range.shape, initial)

    def steering(
        self, flag: Node, stage: int, bits: int, *, if_valid: bool, lane: int = 0
    ) -> Value:
        """A `lane` of `flag` in `stage`, for a use that steers so many `bits`."""

        def value(stage: int) -> Value:
            own = self.lanes(flag, stage)[lane]
            return own & self.valid[stage] if if_valid else own

        constant = flag.op is Op.CONSTANT
        use = (flag.range if constant else flag, lane, stage, if_valid)
        share = self._loads[use] // LARGEST_LOAD
        self._loads[use] += bits
        first = 0 if constant else stage if flag.timeless else self._schedule.ready(flag)
        if stage <= first or not (share or (if_valid and not constant)):
            return value(stage)
        if (use, share) not in self._replicas:
            name = f"valid_s{stage}" if constant else self._name(flag, stage)
            name += "_enable" if if_valid else "_copy"
            self._replicas[use, share] = self._replica(flag, name, value(stage - 1))
        return self._replicas[use, share]

    def _replica(self, node: Node, name: str, bit: Value) -> Value:
        """A flip-flop of its own for one `bit` of `node`."""
        name, replica = self._names.fresh(name), Replica()
        replica.i, replica.o = (_signal(node, n, Shape(1), 0) for n in (f"{name}_next", name))
        self._m.submodules[f"{name}_keep"] = replica
        self._blocks[None].comb.append(replica.i.eq(bit))
        return replica.o

    def _shared_out(self, node: Node, stage: int, user: Node) -> Sequence[Value]:
        """`node` for each lane of `user`. In a broadcast, each group of them has its own copy."""
        if (
            node.op is not Op.ROUTE
            or not is_broadcast(node, user)
            or stage <= self._schedule.ready(node)
        ):
            return self.lanes(node, stage, user.axes)
        loads, copies = Counter[int](), []
        near = NEAR_MULTIPLIERS if user.op is Op.MULTIPLY else NEAR_LANES
        for lane in broadcast(range(node.lanes), node.axes, user.axes):
            if (key := (node, stage, lane, near, loads[lane] // near)) not in self._replicas:
                name = f"{self._name(node, stage)}_copy"
                bits = Cat(self._replica(node, name, b) for b in self.lanes(node, stage - 1)[lane])
                self._replicas[key] = _resized(bits, node.range.shape)
            loads[lane] += 1
            copies.append(self._replicas[key])
        return copies

    def _steering_lanes(self, flag: Node, stage: int, bits: int, axes: Axes) -> list[Value]:
        lanes = broadcast(range(flag.lanes), flag.axes, axes)
        return [self.steering(flag, stage, bits, if_valid=False, lane=each) for each in lanes]

    def _block(self, part: Part | None, first: Node) -> Block:
        if part and not self._repeated:
            part = part._replace(axes=())
        if part and part not in self._blocks:
            name = identifier(part.function, "datapath") + "_lane" * bool(part.axes)
            self._blocks[part] = Block(name, first.source, Module(), part.axes)
        return self._blocks[part]

    def _name(self, node: Node, stage: int, lane: str = "") -> str:
        return self._names.of(node) + lane + ("" if node.timeless else f"_s{stage}")

    def _new(self, node: Node, stage: int, lanes: int) -> list[Signal]:
        suffixes = [f"_l{lane}" for lane in range(lanes)] if lanes > 1 else [""]
        names, ones = (self._name(node, stage, n) for n in suffixes), self._ones.get(node, 0)
        signals = [_signal(node, name, node.range.shape, ones=ones) for name in names]
        is_wiring = node.op in WIRING and stage == self._schedule.stage[node]
        return [*map(_alias, signals)] if is_wiring else signals

    def _named(self, node: Node, stage: int) -> Sequence[Signal]:
        signals = self._signals[node]
        if stage not in signals:
            assert stage >= self._schedule.ready(node)
            signals[stage] = self._new(node, stage, len(self._logic[node]))
        return signals[stage]

    def _inside(self, node: Node, stage: int) -> Sequence[Value]:
        """The node's value within its own module."""
        is_plain = node.op in WIRING or node.op in READS or node.op is Op.INPUT
        if is_plain and stage == self._schedule.ready(node):
            return self._logic[node]
        return self._named(node, stage)

    def _delay(self, node: Node, signals: Mapping[int, Sequence[Signal]]) -> None:
        """Each stage that has a user has a register of its own, and those between share one.

        A flag's stages all share one, which is as easy to read and much shorter.
        """
        block, values, reached = self._home[node], self._logic[node], self._schedule.ready(node)

        def shifted(stages: int) -> list[list[Value]]:
            likes = signals.get(reached) or self._new(node, reached, len(values))
            return [
                shift_register(block.m, _resized(value, like.shape()), stages, named_after=like)
                for value, like in zip(values, likes, strict=True)
            ]

        def drive(stage: int, values: Sequence[Value], statements: list[Any]) -> Sequence[Value]:
            for target, value in zip(self._named(node, stage), values, strict=True):
                statements.append(statement := target.eq(value))
                if target.name in block.outputs:  # The writer takes a port's line from this.
                    statement.src_loc = target.src_loc  # type: ignore[attr-defined]
            return signals[stage]

        if reached in signals:
            values = drive(reached, values, block.comb)
        later = sorted(signals.keys() - {reached})
        if node.range.width == 1 and later and later[-1] > reached + 1:
            chains = shifted(later[-1] - reached)
            for stage in later:
                drive(stage, [each[stage - reached - 1] for each in chains], block.comb)
            return
        for stage in later:
            if stage == reached + 2:
                values = drive(stage - 1, values, block.sync)
            elif stage > reached + 2:
                values = [each[-1] for each in shifted(stage - reached - 1)]
            values, reached = drive(stage, values, block.sync), stage

    def _view(self, node: Node, stage: int) -> Sequence[Value]:
        match node.op:
            case Op.CONSTANT:
                return [Const(node.range.lo, node.range.shape)] * node.lanes
            case Op.SETTING | Op.INPUT:
                return [_resized(self._wires[node.detail], node.range.shape)]
            case Op.NEXT:
                return self.lanes(node.operands[0], stage - node.detail, node.axes)
            case Op.UNPACK:
                return _unpacked(self.at(node.operands[0], stage), node)
            case Op.PACK:
                lanes = self.lanes(node.operands[0], stage, node.detail)
                return [Cat(_resized(each, Shape(node.bits // len(lanes))) for each in lanes)]
        operands = [self.lanes(each, stage) for each in node.operands]
        return [_resized(operands[n][lane], node.range.shape) for n, lane in gathered_lanes(node)]

    def _operand(self, user: Node, node: Node, stage: int, steered: int) -> Sequence[Value]:
        """`node` in each lane of `user` that is built. It may steer so many bits of each."""
        block = self._home[user]
        if node in self._inline and user.op in _PLAIN and not steered:
            here = (self._home[node], node.axes, self._schedule.ready(node))
            logic = self._logic[node]
            if here == (block, user.axes, stage) and logic[0].shape() == node.range.shape:
                self._inline.discard(user)  # so that expressions stay short
                return logic
        if not block.axes:
            if steered:
                return self._steering_lanes(node, stage, steered, user.axes)
            return self._shared_out(node, stage, user)
        if self._home.get(node) is block:
            return self._inside(node, stage)
        if node.op is Op.CONSTANT:
            return [Const(node.range.lo, node.range.shape)]
        name = self._name(node, stage) + "_in" * node.timeless
        if steered:
            share = self._loads[block, node, stage] // LARGEST_LOAD
            self._loads[block, node, stage] += steered
            name += f"_copy{share}" * bool(share)
            self._steered[block, name, node, stage] += steered
        if name not in block.inputs:
            port = _alias(_signal(node, name, node.range.shape))
            block.inputs[name] = port, () if steered else self._shared_out(node, stage, user)
        return [block.inputs[name][0]]

    def _build(self, node: Node) -> Sequence[Value]:
        stage = self._schedule.stage[node]
        if node.op in (Op.INPUT, Op.PACK):
            return self._view(node, stage)
        steered = node.range.width * (node.op is Op.SELECT)
        operands = [
            self._operand(node, each, stage, 0 if place else steered)
            for place, each in enumerate(node.operands)
        ]
        return [self._operation(node, stage, each) for each in zip(*operands, strict=True)]

    def _operation(self, node: Node, stage: int, operands: Sequence[Value]) -> Value:
        """Its low bits are the node's value. Wiring has no others, since it gets no signal."""
        block = self._home[node]
        if is_memory_read(node):
            table: Memory = Memory(shape=node.range.shape, depth=len(node.detail), init=node.detail)
            block.m.submodules[self._names.fresh(f"{self._names.of(node)}_table")] = table
            port = table.read_port()
            block.comb.append(port.addr.eq(operands[0]))
            return Value.cast(port.data)
        logic: Value = build(node, operands)
        if node.op is Op.WITHIN and self._checked:
            inside = (logic >= node.range.lo) & (logic <= node.range.hi)
            message = f"{node.source}: a value is outside the declared {node.range}"
            block.sync.append(Assert(inside | ~self.valid[stage], message))
        return _resized(logic, node.range.shape) if node.op in WIRING else logic


def _signal(
    node: Node, name: str, shape: Shape, initial: int | None = None, ones: int = 0
) -> Signal:
    """Unless reset gives it an `initial` value, it starts with just these `ones`."""
    start = Const(ones, shape).value if initial is None else initial
    signal = Signal(shape, name=name, init=start, reset_less=initial is None)
    signal.src_loc = _location(node)  # type: ignore[attr-defined]
    return signal


def _alias(signal: Any) -> Signal:
    """Marks it as another name for bits that some other line may have made."""
    signal.src_loc = charged(signal.src_loc, None)
    return signal  # type: ignore[no-any-return]


def _location(node: Node) -> tuple[str, int]:
    """An input has no line of its own, and a line buffer is there for whatever reads it."""
    at = node.source[:2]
    if node.op is Op.READ and node.detail.cause:
        return charged(at, str(node.detail.cause))
    if node.op in (Op.INPUT, Op.SETTING) or node.source.variable in (ROWS_READ, ROWS_WRITTEN):
        return charged(at, None)
    return at


def _resized(value: Value, shape: Shape) -> Value:
    """The same number, or its low bits, in `shape`."""
    own = value.shape()
    if own == shape:
        return value
    if (missing := shape.width - own.width) > 0:
        value = Cat(value, value[-1].replicate(missing) if own.signed else Const(0, missing))
    elif missing:
        value = value[: shape.width]
    return value.as_signed() if shape.signed else value if missing else value.as_unsigned()


def _unpacked(word: Value, node: Node) -> list[Value]:
    if not node.axes:
        return [word]
    word, width = _resized(word, Shape(node.bits)), node.range.width
    return [_resized(word[at : at + width], node.range.shape) for at in range(0, node.bits, width)]
