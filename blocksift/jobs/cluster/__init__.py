"""The executor for a Ray cluster. Only `runtime` imports Ray."""
