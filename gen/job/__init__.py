"""Cores that work from memory to memory: their parameters, their layout and their timing."""
