"""The parameters of `rectify`, and those that it shares with a calibrated `stereo`."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from operator import gt
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from rasterloom.gen.calibration import LENSES, METRES, SIDES, Rig, calibration_of
from rasterloom.gen.cores.rectify.geometry import Geometry
from rasterloom.gen.cores.rectify.maps import Map, lattice, of_homography, of_view
from rasterloom.gen.cores.rectify.mesh import (
    FARTHEST_ROW,
    GRID_FRACTION,
    LARGEST_GRID,
    LARGEST_ROWS,
    SPARE_ROWS,
    STEPS,
    Mesh,
    fitted,
    reach,
    shape_of,
)
from rasterloom.gen.cores.rectify.views import Views, views
from rasterloom.gen.edge_parameters import VideoParameters
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import flag, option
from rasterloom.gen.parameters import Form, Parameters, color_option
from rasterloom.gen.progress import warn

GRIDS = ("grid_x", "grid_y")
_OF_VIEW = ("camera", "field_of_view")
_UNMAPPED_STEP, _UNMAPPED_ROWS = 32, 32
_NARROW = 0.8  # of the frame's width; a view that sees no more than this is worth a narrower buffer


def _grid(way: str) -> Any:
    help = f"how far {way} each node's source is"
    return option(None, help, kind=tuple, register=True, fraction=GRID_FRACTION)


class MapParameters(VideoParameters):
    """A map for each input. What is not given follows from the maps."""

    # The parameters from which the maps come.
    SOURCES: ClassVar[tuple[str, ...]] = ("calibration",)
    # The pixels by which the grid may miss a map. Rounding adds up to 0.034.
    TOLERANCE: ClassVar[float] = 0.11

    calibration: Rig | None = option(
        None,
        "the cameras' calibration, as its tool wrote it; repeat it for several files",
        kind=Path,
        gather=calibration_of,
    )
    # These three say how to read the calibration. Reading uses them up, and the rig has the result.
    calibration_unit: str | None = option(
        None,
        "the unit of its lengths, if it states none",
        kind=str,
        choices=tuple(METRES),
        added=True,
    )
    lens: str | None = option(
        None, "its lens model, if it names none", kind=str, choices=LENSES, added=True
    )
    cameras: str | None = option(
        None, "which of its cameras, if it has over two: 2,3", kind=str, added=True
    )
    field_of_view: float | None = option(
        None,
        "degrees across the rectified view; unless given, the calibration's or a sound one",
        kind=float,
        limits=(1, 170),
        added=True,
    )
    grid_step: int | None = option(
        None,
        "pixels between the map's nodes, a power of two; unless given, the most that are accurate",
        kind=int,
        limits=(STEPS[-1], STEPS[0]),
        power_of_two=True,
    )
    rows: int | None = option(
        None,
        "rows to buffer; unless given, as few as the map needs",
        kind=int,
        limits=(SPARE_ROWS + 1, LARGEST_ROWS),
    )
    rows_above: int | None = option(
        None,
        "how many of them a source may be above; unless given, spare rows go to both sides",
        kind=int,
        limits=(0, FARTHEST_ROW),
    )
    grid_x: Any = _grid("right")
    grid_y: Any = _grid("down")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.calibration:
            fitting = self.calibration.for_frames(*self.upright)
            object.__setattr__(self, "calibration", fitting)
        elif self.field_of_view:
            raise InputError("--field-of-view is for rectifying; add --calibration")

    @classmethod
    def adapted(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        size = values["calibration"].size if values["calibration"] else ()
        return super().adapted(values) | dict(zip(("width", "height"), size, strict=False))

    @abstractmethod
    def maps(self) -> list[Map]: ...

    @property
    def transposed(self) -> bool:
        """Whether the core's rows are the cameras' columns."""
        return False

    @property
    def upright(self) -> tuple[int, int]:
        """The width and height of the cameras' own frames."""
        return (self.height, self.width) if self.transposed else (self.width, self.height)

    @cached_property
    def views(self) -> Views:
        assert self.calibration
        return views(self.calibration, self.upright, field_of_view=self.field_of_view)

    @property
    def geometry(self) -> Geometry | None:
        return self.views.geometry() if self.calibration else None

    @property
    def notes(self) -> tuple[str, ...]:
        """What a user must know of how the calibration is used."""
        return self.views.notes if self.calibration else ()

    @property
    def mapped(self) -> bool:
        return any(getattr(self, name) is not None for name in self.SOURCES)

    @cached_property
    def mesh(self) -> Mesh:
        fits = np.prod(shape_of(_UNMAPPED_STEP, *self.frame)) <= LARGEST_GRID
        step = self.grid_step or (_UNMAPPED_STEP if fits and not self.mapped else None)
        return fitted(self.maps(), self.frame, step=step, tolerance=self.TOLERANCE)

    @cached_property
    def span(self) -> tuple[int, int]:
        """How many rows above and below the buffer lets a source be."""
        above, below = self.mesh.span()
        needed = above + below + SPARE_ROWS
        in_pairs = min(needed + needed % 2, LARGEST_ROWS)
        rows = self.rows or (in_pairs if self.mapped else _UNMAPPED_ROWS)
        if needed > LARGEST_ROWS or max(above, below) > FARTHEST_ROW:
            other = ", or try smaller frames or another --field-of-view" * bool(self.calibration)
            raise InputError(
                f"the map needs {needed:,} rows, and the limit is {LARGEST_ROWS}, or "
                f"{FARTHEST_ROW} each way; check it, mount the camera level{other}"
            )
        if needed > rows:
            raise InputError(f"the map needs {needed:,} rows, and --rows is {rows}; raise --rows")
        spare = rows - needed
        fewest = max(above, rows - SPARE_ROWS - FARTHEST_ROW)
        most = min(above + spare, FARTHEST_ROW)
        even = min(max(above + spare // 2, fewest), most)
        least = even if self.rows_above is None else self.rows_above
        if not fewest <= least <= most:
            raise InputError(
                f"--rows-above {least} does not suit the map in {rows} rows; "
                f"use {fewest} to {most}, or raise --rows"
            )
        return least, above + below + spare - least

    @property
    def buffered_rows(self) -> int:
        return sum(self.span) + SPARE_ROWS

    @cached_property
    def columns(self) -> range | None:
        """Those that are buffered, if a view leaves many unseen and no room was asked for."""
        if self.rows or not self.calibration:
            return None
        needed = self.mesh.columns(self.width)
        return needed if len(needed) <= _NARROW * self.width else None

    def forms(self) -> dict[str, Form]:
        (above, below), unit = self.span, 1 << GRID_FRACTION
        far = reach(self.width, self.mesh.step) * unit
        return super().forms() | {
            name: Form(values, GRID_FRACTION, self.mesh.offsets.shape[:-1], in_ram=True)
            for name, values in zip(
                GRIDS, (range(-far, far), range(-above * unit, below * unit + 1)), strict=True
            )
        }

    def held(self, name: str) -> Any:
        if name not in GRIDS:
            return super().held(name)
        if getattr(self, name) is None:
            return self.mesh.offsets[..., GRIDS.index(name)]
        given, (values, fraction, shape, *_) = np.array(getattr(self, name)), self.forms()[name]
        lo, hi = (end / (1 << fraction) for end in (values[0], values[-1]))
        if given.squeeze().shape != np.empty(shape).squeeze().shape:
            raise InputError(f"{flag(name)} has shape {given.shape}; give {shape}")
        if given.min() < lo or given.max() > hi:
            raise InputError(f"{flag(name)} is out of range; keep it from {lo:g} to {hi:g}")
        return given.reshape(shape)

    def reloaded(self, given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """A smaller frame keeps the map, and a new map must make do with the grid and buffer."""
        if not self.calibration and not self.maps():
            return super().reloaded(given)
        rest = dict(given)
        size = {name: rest.pop(name) for name in given.keys() & {*self.SIDES}}
        sources = {name: rest.pop(name) for name in given.keys() & {*self.SOURCES, *_OF_VIEW}}
        mapped = self._remapped(sources, rough="grid_step" in given) if sources else self
        values, figures = Parameters.reloaded(mapped, rest)
        values |= {
            s.name: s.reset for s in mapped.settings() if sources and s.name in GRIDS
        } | values
        return values | size, figures

    def _remapped(self, sources: Mapping[str, Any], *, rough: bool) -> Self:
        """With `rough`, whatever error the grid has is accepted."""
        changes: dict[str, Any] = dict.fromkeys(GRIDS)
        if sources.keys() & {*self.SOURCES}:
            changes |= dict.fromkeys(self.SOURCES)
        if "homography" in sources:
            changes |= dict.fromkeys(_OF_VIEW)
        if warps := bool(self.maps()):
            changes |= {"grid_step": self.mesh.step, "rows": self.buffered_rows}
            changes["rows_above"] = self.span[0]
        new = replace(self, **{**changes, **sources})
        if new.transposed != self.transposed or bool(new.maps()) != warps:
            change = "a warp" if new.transposed == self.transposed else "frames the other way round"
            raise InputError(f"the new calibration needs {change}; generate the core anew")
        for note in new.notes:
            warn(note)
        if not warps:
            return new
        if any(map(gt, new.mesh.span(), self.span)):
            (up, down), (above, below) = new.mesh.span(), self.span
            raise InputError(
                f"the new map reaches {up} rows up and {down} down, and the core {above} and "
                f"{below}; generate it anew, with more --rows"
            )
        needed, kept = new.mesh.columns(self.width), self.columns or range(self.width)
        if needed[0] not in kept or needed[-1] not in kept:
            raise InputError(
                f"the new map reads columns {needed[0]} to {needed[-1]}, and the core keeps "
                f"{kept[0]} to {kept[-1]}; generate it anew with --rows, which keeps them all"
            )
        if new.mesh.error > self.TOLERANCE and not rough:
            raise InputError(
                f"the core's grid misses the new map by {new.mesh.error:.2f} pixels; generate it "
                f"with a finer one, or accept that with --grid-step {self.mesh.step}"
            )
        return new

    @property
    def figures(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if self.mapped:
            step, _, error = self.mesh
            found = {"rows": self.buffered_rows, "grid_step": step, "grid_error_pixels": error}
            found |= {"columns": len(self.columns)} if self.columns else {}
        return found | self.rectification

    @property
    def rectification(self) -> dict[str, Any]:
        """What a driver needs to know of the view."""
        if not (geometry := self.geometry):
            return {}
        degrees = self.views.field_of_view
        return {**geometry.figures, "field_of_view": degrees, "transposed": self.transposed}


class RectifyParameters(MapParameters):
    SOURCES: ClassVar[tuple[str, ...]] = ("calibration", "homography")

    top: str = "rectify"
    clock: float = 135.0

    camera: str | None = option(None, "which of a pair's calibration", kind=str, choices=SIDES)
    homography: Any = option(
        None, "a 3x3 matrix from the input to the output: text, YAML or .npy", kind=tuple, real=True
    )
    unroll: int = option(1, "pixels a cycle; each takes a copy of the rows", limits=(1, 8))
    bits: int = option(8, "bits a channel", limits=(1, 16))
    color: str = color_option("grey", "pixel format")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.calibration and self.homography is not None:
            raise InputError(
                "--calibration and --homography are each a whole map; give one of them"
            )
        if self.camera and not self.calibration:
            raise InputError("--camera chooses from a calibration; add --calibration")
        sides = [each.side for each in self.calibration.cameras] if self.calibration else []
        if (
            self.calibration
            and self.camera
            and sides in (["left"], ["right"])
            and sides != [self.camera]
        ):
            raise InputError(
                f"{self.calibration.files} is of the {sides[0]} camera; give the other"
            )
        if self.calibration and len(sides) > 1 and not self.camera:
            raise InputError(
                f"{self.calibration.files} has two cameras; add --camera left or right"
            )

    @property
    def geometry(self) -> Geometry | None:
        """Q is for the left view, so the right one has none."""
        if self.camera == "right":
            return self.views.geometry(-1)._replace(baseline=0)
        return super().geometry

    def maps(self) -> list[Map]:
        if self.calibration:
            return [of_view(self.views.cameras[-1 if self.camera == "right" else 0])]
        return [lattice if self.homography is None else of_homography(self.homography)]
