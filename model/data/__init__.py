"""Rows of data: reading tables, matching them to a model, routing them, and growing trees from them."""
