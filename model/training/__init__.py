"""Making trees from rows: split search, growing and fitting."""
