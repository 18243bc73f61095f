"""Decides which of a page's records are its posts and which its items."""

from blocks.data import Metadata, Scores
from blocks.layout import Layout
from blocks.records.data import Records


def read_records(layout: Layout, metadata: Metadata, scores: Scores) -> Records:
    return Records()
