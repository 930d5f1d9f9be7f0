"""The importance chart, and the other charts of a model."""
