"""Sapwood's documents and other libraries' models. No reader imports the library whose files it reads."""
