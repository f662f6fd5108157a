"""Generators: parameters in, circuits and Verilog out."""
