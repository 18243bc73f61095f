"""Snapshot in, blocks and nodes out; the record types; text, Markdown and metadata. Pure."""
