"""The live importance bars."""
