"""What models are saved in, read without running any of it: pickles, skops archives and UBJSON."""
