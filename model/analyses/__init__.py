"""What can be asked of a model. docs/methods.md gives the formulas."""
