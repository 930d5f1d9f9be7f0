"""Working with tables in the window: opening them, growing trees from them, and seeing their rows."""
