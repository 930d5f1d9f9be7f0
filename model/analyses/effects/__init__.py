"""How a column moves the prediction, alone and with others."""
