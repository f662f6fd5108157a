"""Puts a core on a chip: the Yosys and nextpnr flow, and its reports."""
