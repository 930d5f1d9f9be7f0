"""Readers of other libraries' models. None imports the library whose files it reads."""
