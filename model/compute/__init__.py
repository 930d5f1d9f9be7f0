"""The computation layer: criteria, impurity decrease, arrival weight and prediction."""
