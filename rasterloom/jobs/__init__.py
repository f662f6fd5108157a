"""The host's side of cores that work from memory to memory.

A plan is a function that calls kernels on volumes. A `Planner` only notes the jobs. A `Manager`
does them, each in NumPy or on a `Card`, and moves volumes between the two when it must.
"""
