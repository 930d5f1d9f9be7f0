"""The tree model: a tree and its graph, conditions, features, the ensemble, and edits."""
