"""Each algorithm as plain NumPy, written apart from its circuit."""
