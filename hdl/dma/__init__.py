"""Ports that suit a DMA engine, or frames in memory, round any video circuit.

    s_axis_* --> Framer ----+                                        +--> m_axis_*
    s_axis_* --> Transfers -+--> Unpacker --> circuit --> Packer ----+
    m_axi_*  --> RowReader -+                                        +--> RowWriter --> m_axi_*

A `Splitter` follows the `Unpacker` if several images come side by side.
"""
