"""AD-census stereo, after Mei and others. docs/ad-census.md has the formulas.

`kernels` has the stages that hardware does, in its integers; `exact` has the same in float64; and
`refinement` is what the host makes of their result.
"""
