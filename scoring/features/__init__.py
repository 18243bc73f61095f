"""What the model is told about each node and page."""
