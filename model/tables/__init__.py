"""Tables: reading them, their columns' types, matching them to a model, and holding rows out."""
