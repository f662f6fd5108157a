"""AD-census stereo as separate kernels, which exchange cost volumes through memory.

`KERNELS` has the parameter class of each one as a core of its own. `AdCensusParameters` puts all
of them behind one register map and one port.
"""

from collections.abc import Callable, Sequence
from typing import Any

from rasterloom.gen.cores.ad_census.aggregation import HorDiff, HorSum, Scale, VerDiff, VerSum
from rasterloom.gen.cores.ad_census.matching import Arms, Census, Cost
from rasterloom.gen.cores.ad_census.parameters import (
    PATH,
    ArmParameters,
    CensusParameters,
    CostParameters,
    RegionParameters,
    ScanParameters,
    VolumeParameters,
)
from rasterloom.gen.cores.ad_census.scanlines import Scan, ScanAverage, Turn
from rasterloom.gen.errors import InputError
from rasterloom.gen.job.circuit import LoopNest
from rasterloom.gen.job.parameters import JobParameters
from rasterloom.gen.options import option


def _fused(p: RegionParameters) -> list[LoopNest]:
    return [HorDiff(p, fused=True), VerDiff(p, fused=True)]


def _kernel(
    name: str,
    base: type[JobParameters],
    nests: Callable[[Any], Sequence[LoopNest]],
    *,
    reshapes: bool = False,
) -> tuple[str, type[JobParameters]]:
    body = {"top": name.replace("-", "_"), "nests": nests, "RESHAPES": reshapes}
    return name, type("Parameters", (base,), {**body, "__annotations__": {"top": str}})


KERNELS = dict(
    [
        _kernel("census", CensusParameters, lambda p: [Census(p)]),
        _kernel("arms", ArmParameters, lambda p: [Arms(p)]),
        _kernel("cost", CostParameters, lambda p: [Cost(p)]),
        _kernel("hor-sum", RegionParameters, lambda p: [HorSum(p)]),
        _kernel("hor-diff", RegionParameters, lambda p: [HorDiff(p)]),
        _kernel("ver-sum", RegionParameters, lambda p: [VerSum(p)]),
        _kernel("ver-diff", RegionParameters, lambda p: [VerDiff(p)]),
        _kernel("scale", RegionParameters, lambda p: [Scale(p)]),
        _kernel("aggregate", RegionParameters, _fused, reshapes=True),
        _kernel("turn", RegionParameters, lambda p: [Turn(p, p.value(p.total))]),
        _kernel("scan", ScanParameters, lambda p: [Scan(p)]),
        _kernel("scan-avg", VolumeParameters, lambda p: [ScanAverage(p)]),
    ]
)


class AdCensusParameters(ScanParameters, CostParameters, CensusParameters, ArmParameters):
    RESHAPES = True

    top: str = "ad_census"
    aggregation: str = option(
        "separate",
        "five kernels, or `aggregate`, which goes through memory twice and not five times",
        choices=("separate", "fused"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.aggregation == "separate" and self.value_bits < self.total.width:
            raise InputError(
                f"--value-bits {self.value_bits} cannot hold the {self.total.width} bits of a "
                "region's sum; use 32, or --aggregation fused"
            )

    def nests(self) -> list[LoopNest]:
        separate = [HorSum(self), HorDiff(self), VerSum(self), VerDiff(self), Scale(self)]
        return [
            *(Census(self), Arms(self), Cost(self)),
            *(_fused(self) if self.aggregation == "fused" else separate),
            *(Turn(self, self.value(PATH)), Turn(self, self.arms, "turn:narrow")),  # arms, edges
            *(Scan(self), ScanAverage(self)),
        ]
