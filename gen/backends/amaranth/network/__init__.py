"""Builds a kernel that has several islands, or arithmetic that can be folded, as a `Network`."""
