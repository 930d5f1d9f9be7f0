"""The methods of `Model`, a file for each kind."""
