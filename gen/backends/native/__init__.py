"""Runs a graph of frames as vectorised machine code, bit for bit like the circuit.

`forms` rewrites the graph, `plan` orders it by rows, `source` writes C++ and `program` runs that.
"""
