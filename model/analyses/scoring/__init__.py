"""How well a model does on its tables: metrics, curves and segments."""
