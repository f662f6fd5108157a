"""Describes a generated core to programs: the JSON manifest, and the C header."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

from amaranth.hdl import Shape
from amaranth.lib.wiring import In

from rasterloom.gen.config import read_text
from rasterloom.gen.core import Core, VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.job.circuit import Buffer
from rasterloom.gen.job.core import JobCore
from rasterloom.gen.job.layout import Job
from rasterloom.gen.stream_core import StreamCore
from rasterloom.hdl.axi.results import Readable
from rasterloom.hdl.dma.edge import buffer_names
from rasterloom.hdl.memory import MEMORY_PREFIX, PAGE_BYTES, MemoryBus
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.video import VideoPort

FORMAT_VERSION = 1
RASTERLOOM_VERSION = metadata.version("rasterloom")
_LARGEST_BYTES = 64 << 20
_OF_VIEW = ("focal_length", "focal_length_y", "rotation", "baseline", "centre_offset", "Q")


def read_manifest(path: Path) -> dict[str, Any]:
    """One that `manifest` has made."""
    try:
        found: dict[str, Any] = json.loads(read_text(path, "a manifest", _LARGEST_BYTES))
        version, whole = found["version"], found["core"] and dict(found["parameters"])
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path} is no manifest, nor JSON at line {error.lineno}; give the manifest.json that "
            "`generate` wrote"
        ) from None
    except (ValueError, KeyError, TypeError, RecursionError):
        version = whole = None
    if not whole:
        raise InputError(f"{path} is no manifest; give the manifest.json that `generate` wrote")
    if version not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise InputError(
            f"{path} has format version {version!r}, and this Rasterloom reads {FORMAT_VERSION}; "
            "upgrade"
        )
    return found


def manifest(core: Core) -> dict[str, Any]:
    """Everything that a user of the Verilog needs to know; docs/interface.md explains the keys."""
    parameters = core.parameters
    return {
        "version": FORMAT_VERSION,
        "rasterloom": RASTERLOOM_VERSION,
        "core": core.name,
        "top": parameters.top,
        "parameters": parameters.as_dict(),
        "ports": [
            {
                "name": name,
                "direction": "input" if member.flow == In else "output",
                "width": Shape.cast(member.shape).width,
            }
            for name, member in core.signature.members.items()
        ],
        "registers": [
            {
                "name": register.name,
                "offset": register.offset,
                "access": register.access,
                "words": len(register.resets),
                "reset": register.reset,
                "min": register.values[0],
                "max": register.values[-1],
                **({"step": step} if (step := register.values.step) > 1 else {}),
                "fraction": register.fraction,
                "help": register.help,
                **_of_result(core.results.get(register.name)),
            }
            for register in core.registers.values()
        ],
        "status": [
            {"name": name, "bit": bit, "help": help}
            for bit, (name, help) in enumerate(core.status.items())
        ],
        **_of_its_kind(core),
    }


def manifest_text(core: Core) -> str:
    return json.dumps(manifest(core), indent=2) + "\n"


def _of_result(result: Readable | None) -> dict[str, Any]:
    return {"stream": result.port.name, "cells": result.cells} if result else {}


def _of_its_kind(core: Core) -> dict[str, Any]:
    if isinstance(core, StreamCore):
        return _samples(core)
    return _video(core) if isinstance(core, VideoCore) else _jobs(core)


def _samples(core: StreamCore) -> dict[str, Any]:
    return {
        "streams": [_stream(port, "input") for port in core.inputs]
        + [_stream(port, "output") for port in core.outputs],
        "latency": asdict(core.latency),
        "rate": asdict(core.rate),
        "samples": {
            "decimation": core.decimation,
            "beats_per_group": core.group,
            "loading_cycles": core.loading_cycles,
        },
    }


def _video(core: VideoCore) -> dict[str, Any]:
    size = core.parameters.frame
    remembered = {"bytes": core.store_bytes, "earlier_frames": core.parameters.earlier_frames}
    rectification = {**core.rectification, "notes": [*core.notes]}
    camera = {
        "cycles_per_beat": core.rate.at(size[1]) // core.edge.views,
        "line_blanking_cycles": 0,
        "frame_blanking_cycles": core.frame_blanking(*size),
        "drain_cycles": core.drain_cycles(*size),
        "frame_cycles": core.frame_cycles(*size),
        "starting_cycles": core.starting_cycles,
        "skew_lines": core.skew,
    }
    return {
        "streams": _frames(core),
        "sides": [*core.parameters.SIDES],
        "frames_remembered": core.history[0] + core.parameters.earlier_frames,
        "latency": asdict(core.latency + Latency(cycles=core.passes(*size))),
        "rate": asdict(core.rate),
        **({"camera": camera} if core.takes_cameras else {}),
        **({"memory": _memory(core.bus) | remembered} if core.bus else {}),
        **({"rectification": rectification} if core.rectification else {}),
    }


def _frames(core: VideoCore) -> list[dict[str, Any]]:
    edge, size = core.edge, core.parameters.frame
    streams = [_stream(port, "input") | {"views": edge.views} for port in edge.inputs]
    for port, (height, width) in zip(edge.outputs, core.sizes_out(*size), strict=True):
        follows = port.is_image and not core.sizing and (height, width) == size
        sized = {"height": height, "width": width, "size_of_inputs": follows}
        streams.append(_stream(port, "output") | ({} if port.limit else sized))
    if edge.in_memory:
        for stream, name in zip(streams, buffer_names(edge.inputs, edge.outputs), strict=True):
            stream |= {"prefix": MEMORY_PREFIX, "buffer": name}
    return streams


def _memory(bus: MemoryBus) -> dict[str, Any]:
    return {"prefix": MEMORY_PREFIX, **asdict(bus), "page_bytes": PAGE_BYTES}


def _jobs(core: Core) -> dict[str, Any]:
    assert isinstance(core, JobCore)
    parameters = core.parameters
    return {
        "memory": _memory(parameters.bus) | {"strip": core.nests[0].strip},
        "kernels": [
            {
                "name": nest.name,
                "number": number,
                **nest.described(),
                "latency_cycles": _latency(core, number),
                "switches": [*nest.switches],
                "reads": [_buffer(each, job) for each in nest.operands],
                "writes": [_buffer(each, job) for each in nest.results],
                **(
                    {"scratch": [_buffer(each, job) for each in nest.scratch]}
                    if nest.scratch
                    else {}
                ),
            }
            for number, nest in enumerate(core.nests)
            for job in [Job(nest, parameters.largest)]
        ],
    }


def _latency(core: JobCore, number: int) -> int:
    job = Job(core.nests[number], core.parameters.largest)
    trip, *_ = job.kernel.trips(job.settings, core.parameters.bus, 0)
    return core.engine.latency(number) + trip.lag


def _buffer(buffer: Buffer, job: Job) -> dict[str, Any]:
    layout = job.layout(buffer)
    own = {"signed": layout.signed, "axes": buffer.axes, "multiples": layout.multiples}
    return {
        "name": buffer.name,
        "register": buffer.register,
        "element_bits": buffer.element.storage,
        "used_bits": buffer.element.bits,
        "flat": buffer.flat,
        "turned": buffer.turned,
        "switch": buffer.switch,
        **({} if buffer.axes is None else own),
    }


def _stream(port: VideoPort, direction: str) -> dict[str, Any]:
    kinds = {"samples": port.endless, "result": port.per_frame}
    kinds |= {"list": port.limit > 0, "table": port.is_table}
    packed = {"word_bits": port.word_bits, "dtype": port.dtype} if port.word_bits else {}
    pixels = port.word_bits / port.pixel_bits or port.lanes
    return {
        "name": port.name,
        "prefix": port.prefix,
        "direction": direction,
        "kind": next((kind for kind, is_it in kinds.items() if is_it), "video"),
        **({"limit": port.limit} if port.limit else {}),
        "framing": "video" if port.has_user else "plain",
        **packed,
        "pixels_per_beat": int(pixels) if pixels == int(pixels) else pixels,
        "pixel_bits": port.pixel_bits,
        "channels": [asdict(channel) for channel in port.channels],
    }


def c_header(core: Core) -> str:
    """Register offsets, limits and status bits as macros, each prefixed with the top's name."""
    prefix = core.parameters.top.upper()

    def define(name: str, value: str) -> str:
        return f"#define {prefix}_{name.upper()} {value}"

    def literal(number: int) -> str:
        return f"({number})" if number < 0 else f"{number}{'u' * (number >> 31)}"

    lines = [
        f"/* Registers of the {core.name} core `{core.parameters.top}`, from Rasterloom. */",
        f"#ifndef {prefix}_REGISTERS_H",
        define("registers_h", "1"),
    ]
    if not core.registers:
        lines += ["", "/* This core has no register bus; the bits below are on its status port. */"]
    for each in core.registers.values():
        lines += ["", f"/* {each.help} ({each.access}) */"]
        lines += [define(f"{each.name}_offset", f"0x{each.offset:03X}u")]
        if isinstance(each.reset, tuple):
            lines += [define(f"{each.name}_words", literal(len(each.reset)))]
        else:
            lines += [define(f"{each.name}_reset", literal(each.reset))]
        if each.access == "read-write":
            lines += [define(f"{each.name}_min", literal(each.values[0]))]
            lines += [define(f"{each.name}_max", literal(each.values[-1]))]
        if each.values.step > 1:
            lines += [define(f"{each.name}_step", literal(each.values.step))]
        if each.fraction:
            lines += [define(f"{each.name}_fraction", literal(each.fraction))]
    lines.append("")
    for bit, (name, help) in enumerate(core.status.items()):
        lines.append(define(f"status_{name}", f"(1u << {bit}) /* {help} */"))
    lines += c_geometry(prefix, core.rectification if isinstance(core, VideoCore) else {})
    return "\n".join([*lines, "", "#endif", ""])


def c_geometry(prefix: str, figures: Mapping[str, Any]) -> list[str]:
    """Macros for the rectified view among the `figures`, if any. Matrices are initialisers."""
    if "principal_point" not in figures:
        return []

    def literal(value: Any) -> str:
        if isinstance(value, list):
            return "{" + ", ".join(map(literal, value)) + "}"
        return repr(value + 0.0)  # which makes a negative zero plain

    values = dict(zip(("centre_x", "centre_y"), figures["principal_point"], strict=True))
    values |= {name: figures[name] for name in _OF_VIEW if name in figures}
    lines = ["", "/* The rectified view, the right way up, in pixels and metres. */"]
    for name, each in values.items():
        text = literal(each) if isinstance(each, list) else f"({literal(each)})"
        lines.append(f"#define {prefix}_{name.upper()} {text}")
    if q := figures.get("Q"):
        shift = f"(pixels) + {prefix}_CENTRE_OFFSET"
        lines += [
            "/* Depth, for a disparity in pixels: a sixteenth of the number on the port. */",
            f"#define {prefix}_METRES(pixels) ({literal(q[2][3] / q[3][2])} / ({shift}))",
        ]
    return [
        *lines,
        "/* If 1, each line in and out is a column of the view, and the top camera is `left`. */",
        f"#define {prefix}_TRANSPOSED {figures['transposed']:d}",
    ]
