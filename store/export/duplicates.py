"""Drops repeated documents from an export's choice: equal ones by digest, and near ones by MinHash."""

import re
from collections import defaultdict

import numpy as np
import xxhash
from numpy.typing import NDArray

from blocks.text import CJK
from store.database.connections import Connection, statement, stream

SHINGLE_WORDS = 5
BANDS, BAND_SIZE = 32, 4  # a pair at the threshold fails to share a band about once in 20 million
NEAR_SHARE = 0.8  # of shingles in common
RIVALS = 16  # compared for each band: a band that many documents share comes from a template, and tells little
CHUNK_SHINGLES = 4096

UNSPACED = f"{CJK}\u0e00-\u0e7f"  # with Thai, the scripts in which a character stands in for a word
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
SALTS, MULTIPLIERS = np.array(
    [[xxhash.xxh3_64_intdigest(b"", seed) | 1 for seed in range(start, 2 * BANDS * BAND_SIZE, 2)] for start in (0, 1)],
    np.uint64,
)


def drop_duplicates(connection: Connection, *, near: bool) -> None:
    """Leaves in the table `chosen` one of each set: a content page, the earliest published, the shortest URL."""
    connection.execute(statement("drop_equal"))
    if not near:
        return
    connection.execute("SELECT rank, page_id, text FROM documents JOIN ranked USING (page_id)")
    rows = stream(connection)
    signed = sorted((rank, key, signature(words)) for rank, key, text in rows if (words := WORD.findall(text.lower())))
    if signed:
        repeats = [signed[index][1] for index in near_repeats(np.stack([row[2] for row in signed]))]
        connection.execute("DELETE FROM memory.chosen WHERE page_id IN (SELECT unnest(?::BIGINT[]))", [repeats])


def signature(words: list[str]) -> NDArray[np.uint32]:
    """Two signatures agree in about the share of shingles that their texts have in common."""
    starts = range(max(1, len(words) - SHINGLE_WORDS + 1))
    shingles = (" ".join(words[start : start + SHINGLE_WORDS]).encode() for start in starts)
    hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, shingles), np.uint64)
    chunks = (hashes[start : start + CHUNK_SHINGLES, None] for start in range(0, len(hashes), CHUNK_SHINGLES))
    least = np.min([((chunk ^ SALTS) * MULTIPLIERS).min(axis=0) for chunk in chunks], axis=0)
    return np.asarray(least >> np.uint64(32), np.uint32)


def near_repeats(signatures: NDArray[np.uint32]) -> list[int]:
    """The rows that resemble an earlier row which is itself kept."""
    shared: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for band, columns in enumerate(np.hsplit(signatures, BANDS)):
        _, buckets, sizes = np.unique(columns, axis=0, return_inverse=True, return_counts=True)
        for row in np.flatnonzero(sizes[buckets] > 1).tolist():
            shared[row].append((band, int(buckets[row])))
    kept: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    repeats = []
    for row in sorted(shared):
        rivals = list({rival for bucket in shared[row] for rival in kept[bucket][-RIVALS:]})
        if ((signatures[rivals] == signatures[row]).mean(axis=1) >= NEAR_SHARE).any():
            repeats.append(row)
        else:
            for bucket in shared[row]:
                kept[bucket].append(row)
    return repeats
