"""Cuts a large site into stretches, and reads only those that would not give what its notes say."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from msgspec import Struct

from blocks.lessons import PageSource
from blocks.stages import ImpurityMode
from scoring.impurity.notes import Notes
from scoring.impurity.outline import outline
from scoring.impurity.reading import Checkpoint, Reader, Reading

MIN_STRETCH_PAGES = 128  # on average a stretch has twice as many
# A change needs the stretches before it to resume, and is felt in those after it.
STRETCHES_BEFORE, STRETCHES_AFTER = 2, 2


class Stretch(Struct, frozen=True, gc=False):
    reading: Reading
    # The names of other notes.
    before: int
    after: int
    outlines: int


def read_stretches(source: PageSource, mode: ImpurityMode, notes: Notes) -> list[Stretch]:
    cuts = list(_cut(source.names))
    names = [notes.name("stretch", pages) for pages in cuts]
    changed = (at for at, name in enumerate(names) if not notes.has(name))
    near = {other for at in changed for other in range(at - STRETCHES_BEFORE, at + STRETCHES_AFTER + 1)}
    source.expect(chain.from_iterable(pages for at, pages in enumerate(cuts) if at in near))

    stretches = []
    fingerprints: dict[int, int] = {}
    reader: Reader | None = None
    checkpoint = notes.save(Checkpoint())
    for name, pages in zip(names, cuts, strict=True):
        stretch: Stretch | None = notes.get(name, Stretch) if notes.has(name) else None
        if stretch and _holds(stretch, checkpoint, fingerprints):
            notes.keep(stretch.after, stretch.outlines)
            reader = None
        else:
            reader = reader or Reader.resume(mode, notes.get(checkpoint, Checkpoint), source)
            reading, keyed = reader.read(source.read(pages), fingerprints)
            outlines = [outline(each.page, each.keys) for each in keyed]
            stretch = Stretch(reading, checkpoint, notes.save(reader.checkpoint()), notes.save(outlines))
            notes.put(name, stretch)
        fingerprints.update(stretch.reading.fingerprints)
        checkpoint = stretch.after
        stretches.append(stretch)
    return stretches


def _holds(stretch: Stretch, checkpoint: int, fingerprints: Mapping[int, int]) -> bool:
    asked = stretch.reading.asked
    return stretch.before == checkpoint and list(map(fingerprints.get, asked)) == list(asked.values())


def _cut(names: Sequence[int]) -> Iterator[Sequence[int]]:
    """A page's name, which is a digest, says whether a stretch may end with it. So a new page moves few cuts."""
    start = 0
    for stop, name in enumerate(names, 1):
        if stop == len(names) or (name % MIN_STRETCH_PAGES == 0 and stop - start >= MIN_STRETCH_PAGES):
            yield names[start:stop]
            start = stop
