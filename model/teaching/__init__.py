"""Worked calculations, and exercises made from them."""
