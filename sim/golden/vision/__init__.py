"""The vision library's cores in plain NumPy. Each takes and gives images of two axes."""
