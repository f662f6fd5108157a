"""Amaranth building blocks. Nothing here touches a file or starts a process."""
