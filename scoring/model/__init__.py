"""The trained model, as plain arrays."""
