"""Chromium and its tabs: finding it, starting it, talking to it and cleaning up after it."""
