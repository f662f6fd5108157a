"""The catalogue entries of `ad-census` and of each of its kernels, with their host code."""

from rasterloom.cores.ad_census import kernels, system

ENTRIES = (system.ENTRY, *kernels.ENTRIES)
