"""The commands. Each module has `declare`, for its options, and `run`; its docstring is its summary."""
