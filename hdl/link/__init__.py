"""A core behind a serial port. docs/boards.md describes the protocol.

rx --> Receiver --> Transport --> Bridge --> core
tx <-- Transmitter <-- Transport <-- Bridge <-- core

A `Loader` beside the core serves a board's memory.
"""
