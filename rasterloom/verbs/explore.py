"""`explore`: the smallest design that reaches a frame rate, and how the CPU compares."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil, prod
from operator import itemgetter
from pathlib import Path
from typing import Any

from rasterloom.boards.pll import LIMITS_MHZ
from rasterloom.entry import Entry
from rasterloom.gen.atomic import check_writable, protecting_inputs, write_files
from rasterloom.gen.errors import InputError, ToolError
from rasterloom.gen.lang.parameters import lanes_by_axis
from rasterloom.gen.model.cycles import MemoryOptions
from rasterloom.gen.options import flag, option
from rasterloom.gen.progress import announce, warn_once
from rasterloom.gen.targets import RESOURCES, TARGETS
from rasterloom.sim.formats.charts import encode_tradeoff
from rasterloom.sim.metrics.timing import median_seconds
from rasterloom.verbs.batch import BatchOptions, Point, work_out
from rasterloom.verbs.board import request_on, taken_board
from rasterloom.verbs.estimate import estimated
from rasterloom.verbs.request import File
from rasterloom.verbs.result import Result
from rasterloom.verbs.synth import synthesised

# A route's clock varies with the design's size and the seed, and a nearly full part does not
# route. So a design is trusted with this much of the core's own clock, and of the part's cells.
CLOCK_TRUSTED, CELLS_TRUSTED = 0.85, 0.8
_PIXELS_A_BEAT = (2, 4)  # for a core that has no more lanes along its main axis
_SEARCHED = ("unroll", "fold", "clock")
_LARGEST_FACTOR = 256
# A sum with fewer terms than the fold stays whole, so these lesser folds are tried too.
_USUAL_FOLDS = (1, 3, 9, 25, 81)
_CURES = {
    "port": "raise --axi-width",
    "bursts": "raise --strip or --max-burst",
    "latency": "memory answers too late",
    "memory": "memory has too little bandwidth",
}


class ExploreOptions(BatchOptions, MemoryOptions):
    fps: float | None = option(None, "frames a second to reach", kind=float, limits=(0.001, 1e7))
    verify: int = option(0, "route this many of the best designs; slow", limits=(0, 8))
    fpga_watts: float | None = option(
        None, "what the FPGA draws, for the energy of a frame", kind=float, limits=(0.001, 1e4)
    )
    cpu_watts: float | None = option(
        None, "what the CPU draws on one thread", kind=float, limits=(0.001, 1e4)
    )


class Explored(Result):
    """`best` is one of `points`, or None, and then `problem` says why.

    A point has `parameters`, the figures of `estimate` at the least clock that meets the goal, and
    its `obstacle`, if any. That may be only `doubtful`, for a route to settle. One that was
    `routed` has the area and the `fmax_mhz` of `synth`.
    """

    best: Point | None
    command: str | None
    points: list[Point]
    devices: list[dict[str, Any]]
    problem: str | None
    files: list[str]

    @property
    def ok(self) -> bool:
        return self.problem is None


@protecting_inputs()
def explore(
    core: Any, output: File | None = None, *, config: File | None = None, **given: Any
) -> Explored:
    """Search the `unroll`, `fold` and `clock` that are not given, for a design that reaches `fps`.

    The chart goes into the folder `output`, if there is one.
    """
    name, board = taken_board(given)
    options = ExploreOptions.taken_from(given)
    if options.fps is None:
        raise InputError("`explore` needs a goal; give one, as in --fps 60")
    entry, chosen = request_on(board, core, config, given)
    if board:
        given = {"board": name, **given}
    target = TARGETS[entry.parameters.resolve(chosen).target]
    if options.verify and not target.device:
        raise InputError(f"{target.name} can only be counted, not routed; leave --verify out")
    paths = [] if output is None else [Path(output, "explore.png")]
    check_writable(paths)

    slowest = LIMITS_MHZ[target.family][0] if board else 1
    search = _Search(entry, chosen, options, options.fps, slowest)
    points = search.verified(search.points())
    # What has been routed outranks what has only been estimated.
    meeting = [p for p in points if not p["obstacle"] and (p["routed"] or not options.verify)]
    best = min(meeting, key=lambda each: each["logic_cells"], default=None)
    write_files(
        {path: _chart(entry.name, points, best, options.fps, search.trusted) for path in paths}
    )
    return Explored(
        best=best,
        command=_command(entry, config, given, best) if best else None,
        points=points,
        problem=None if best else search.problem(points),
        devices=[*_devices(entry, entry.parameters.resolve(chosen), best, options)],
        files=list(map(str, paths)),
    )


class _Search:
    def __init__(
        self,
        entry: Entry,
        chosen: Mapping[str, Any],
        options: ExploreOptions,
        fps: float,
        slowest: float = 1,
    ) -> None:
        self._slowest = slowest  # MHz
        self._entry, self._chosen, self._options, self._fps = entry, chosen, options, fps
        self._usual: Any = entry.parameters.resolve(chosen)
        self.trusted = chosen.get("clock") or int(self._usual.clock * CLOCK_TRUSTED)

    def _shapes(self) -> dict[Fraction, Any]:
        """Every legal design that is unrolled or folded, by its pace beside the usual one's."""
        free = self._entry.parameters.options().keys() & {"unroll", "fold"} - self._chosen.keys()
        plain, found = {**self._chosen, **dict.fromkeys(free, 1)}, {}
        for shape in [{}, *({name: n} for name in free for n in range(2, _LARGEST_FACTOR + 1))]:
            with suppress(InputError):
                p = self._entry.parameters.resolve(plain | shape)
                found[_pace(p) / _pace(self._usual)] = p
        option = self._entry.parameters.options().get("unroll")
        if "unroll" in free and option and option.main_axis and found:
            whole = f"{option.main_axis}={_unroll(found[max(found)])}"
            for pixels in _PIXELS_A_BEAT:
                with suppress(InputError):
                    p = self._entry.parameters.resolve(plain | {"unroll": f"{whole},x={pixels}"})
                    found[_pace(p) / _pace(self._usual)] = p
        found = dict(sorted(found.items()))
        # The most lanes that a kernel takes depends on the axis that it unrolls.
        while len(found) > 1 and not self._traces(found[max(found)]):
            found.popitem()
        return found

    def _candidates(self) -> list[Any]:
        """The two on either side of the goal's pace, ever faster ones, and some that pad least."""
        shapes, memory = self._shapes(), self._options.memory_model
        cycles = self._entry.forecast(self._entry.core(self._usual), memory).compute_cycles
        needed = cycles * self._fps / (self.trusted * 1e6)
        least = next((pace for pace in shapes if pace >= needed), max(shapes))
        paces = {*[pace for pace in shapes if pace <= least][-2:]}
        for more in (1.01, 2):
            paces |= {*[pace for pace in shapes if pace >= least * more][:1]}
        enough = {pace: p for pace, p in shapes.items() if pace >= least}
        paces |= {*[pace for pace, p in enough.items() if _unroll(p).bit_count() == 1][:1]}
        paces |= {n for n, p in enough.items() if _unroll(p) == 1 and 1 / _pace(p) in _USUAL_FOLDS}
        return [shapes[pace] for pace in sorted(paces) if self._traces(shapes[pace])]

    def _traces(self, p: Any) -> bool:
        """A user's kernel may refuse a shape that its parameters allow."""
        try:
            return bool(self._entry.identity(p))
        except InputError:
            return False

    def points(self) -> list[Point]:
        goal = {"fps": self._fps, "trusted": self.trusted, "frozen": "clock" in self._chosen}
        goal |= {"slowest": self._slowest}
        designs, memory = self._candidates(), self._options.memory_options
        points = work_out(_at_goal, self._entry, designs, self._options, **goal, memory=memory)
        if not any(points):
            raise InputError("no unroll or fold gives a design with these parameters; check them")
        return [each for each in points if each]

    def verified(self, points: list[Point]) -> list[Point]:
        hopeful = (p for p in points if p["doubtful"] or not p["obstacle"])
        tried = sorted(hopeful, key=itemgetter("doubtful", "logic_cells"))[: self._options.verify]
        designs = [self._entry.parameters(**each["parameters"]) for each in tried]
        routes = work_out(_routed, self._entry, designs, self._options)
        for point, route in zip(tried, routes, strict=True):
            # It is to run at the clock that it was made for, since memory keeps its own time.
            point |= {key: route[key] for key in (*RESOURCES, "fmax_mhz", "fits", "problem")}
            point |= {"routed": True, "doubtful": False, "obstacle": route["problem"]}
        return points

    def problem(self, points: Sequence[Point]) -> str:
        """What stops the least design that is fast enough, and a part on which nothing would."""
        fast = [each for each in points if each["fps"] >= self._fps]
        doubtful = [each for each in points if each["doubtful"]]
        limit = (doubtful or fast or [max(points, key=itemgetter("fps"))])[0]
        text = f"nothing {'surely ' * bool(doubtful)}reaches {self._fps:,g} frames a second "
        text += f"on {TARGETS[self._usual.target].name}: "
        text += f"at {_flags(limit['parameters'])}, {limit['obstacle']}"
        if any(each["routed"] for each in points):
            return f"{text}; raise --verify to route a faster design"
        if doubtful:
            return f"{text}; try it with --verify 1, or give that --clock"
        if not fast and limit["limited_by"] in _CURES:
            return text
        return f"{text}; {self._other_part(limit, too_large=bool(fast))}"

    def _other_part(self, limit: Point, *, too_large: bool) -> str:
        own = TARGETS[self._usual.target]
        for target in sorted(TARGETS.values(), key=lambda each: each.capacity["logic_cells"]):
            roomier = any(target.capacity[each] > own.capacity[each] for each in RESOURCES)
            # Parts differ too little in what a design takes for one with half the room to do.
            hopeful = all(2 * target.capacity[each] >= limit[each] for each in RESOURCES[:3])
            faster = min(target.usual_mhz, self._entry.parameters.clock) > self._usual.clock
            if hopeful and (roomier if too_large else faster):
                announce(f"Trying {target.name}")
                chosen = {**self._chosen, "target": target.name}
                there = _Search(self._entry, chosen, self._options, self._fps)
                if any(not each["obstacle"] for each in there.points()):
                    return f"--target {target.name} would do"
        return "no listed part would do, so lower --fps or the size"


def _unroll(p: Any) -> int:
    """Lanes in all. Only the ratio of two of these matters."""
    return prod(lanes_by_axis(getattr(p, "unroll", 1), "").values())


def _pace(p: Any) -> Fraction:
    return Fraction(_unroll(p), getattr(p, "fold", 1))


def _at_goal(
    entry: Entry,
    p: Any,
    *,
    fps: float,
    trusted: float,
    slowest: float,
    frozen: bool,
    memory: dict[str, Any],
) -> Point:
    """Nothing, if the generator refuses this shape."""
    model = MemoryOptions(**memory).memory_model
    try:
        # Off-chip memory costs the most cycles at the fastest clock, which is its own.
        cycles = entry.forecast(entry.core(p), model).cycles
    except InputError:
        return {}
    clock = p.clock if frozen else min(max(ceil(cycles * fps / 1e6), slowest), p.clock)
    found = estimated(entry, replace(p, clock=clock), model)
    obstacle = found.problem
    if found.logic_cells > CELLS_TRUSTED * found.available["logic_cells"] and not obstacle:
        obstacle = f"{found.logic_cells:,} logic cells are too near all that there are to route"
    if found.fps < fps:
        obstacle = f"it reaches only {found.fps:,.2f} frames a second"
        obstacle += f"; {_CURES[found.limited_by]}" if found.limited_by in _CURES else ""
    if doubtful := clock > trusted and not obstacle:
        obstacle = f"{clock:g} MHz is above the {trusted:g} that a route can be counted on for"
    return found.as_dict() | {"obstacle": obstacle, "doubtful": doubtful, "routed": False}


def _routed(entry: Entry, p: Any) -> Point:
    return synthesised(entry, p, route=True).as_dict()


def _flags(values: Mapping[str, Any], names: Sequence[str] = _SEARCHED) -> str:
    shown = {name: values[name] for name in names if name in values}
    return " ".join(f"{flag(n)} {v:{'g' * (n == 'clock')}}" for n, v in shown.items())


def _command(entry: Entry, config: File | None, given: Mapping[str, Any], best: Point) -> str:
    words = ["rasterloom", "build" if "board" in given else "generate", entry.spelled]
    words += ["--config", str(config)] * (config is not None)
    for name in (each for each in given if each not in _SEARCHED):
        repeated = (known := entry.parameters.options().get(name)) and known.gather
        values = given[name] if repeated and isinstance(given[name], list) else [given[name]]
        words += [word for each in values for word in (flag(name), str(each))]
    return f"{shlex.join(words)} {_flags(best['parameters'])} -o core"


def _devices(
    entry: Entry, p: Any, best: Point | None, options: ExploreOptions
) -> Iterator[dict[str, Any]]:
    """The best design's rate, and what this machine is measured to do with the same frames."""

    def device(name: str, fps: float, basis: str, watts: float | None) -> dict[str, Any]:
        return {
            "device": name,
            "fps": fps,
            "basis": basis,
            "joules_per_frame": watts and watts / fps,
        }

    if best:
        basis = "routed" if best["routed"] else "estimated"
        yield device(TARGETS[p.target].name, best["fps"], basis, options.fpga_watts)
    if software := entry.on_cpu(p):
        announce(f"Timing {software.name}")
        fps = 1 / median_seconds(software.work, runs=3, within=2)
        yield device(f"one CPU thread, {software.name}", fps, "measured", options.cpu_watts)
    try:
        work = entry.native_workload(p)
    except ToolError as error:  # The search itself needs no compiler.
        warn_once(f"native code was not timed: {error}")
        return
    if work:
        announce("Timing native code")
        fps = 1 / median_seconds(work, runs=3, within=2)
        yield device("all CPU cores, native code", fps, "measured", None)


def _chart(
    name: str, points: Sequence[Point], best: Point | None, goal: float, trusted: float
) -> bytes:
    """Since every design is to run at the goal's rate, area is traded against the clock."""
    spots = {
        _flags(p["parameters"], ("unroll", "fold")).replace("--", ""): (
            p["logic_cells"],
            p["cycles_per_frame"] * goal / 1e6,
        )
        for p in points
    }
    marks = [("best" if p is best else "fails" if p["obstacle"] else "meets") for p in points]
    title = f"{name} at {goal:g} frames a second"
    return encode_tradeoff(title, ("logic cells", "clock needed, MHz"), spots, marks, limit=trusted)
