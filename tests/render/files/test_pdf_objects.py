import io
import random

import pypdf
import pytest
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject

from render.files.pdf_objects import declared_properties, with_trusted_fonts
from tests.made_files import pdf


def test_a_malformed_page_or_font_does_not_keep_the_others_from_being_mended():
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf("", "")))
    writer.pages[0]["/Resources"][NameObject("/Font")] = NumberObject(7)
    fonts = writer.pages[1]["/Resources"]["/Font"]
    fonts[NameObject("/F")] = DictionaryObject({NameObject("/DescendantFonts"): ArrayObject()})
    writer.write(data := io.BytesIO())
    mended = pypdf.PdfReader(io.BytesIO(with_trusted_fonts(data.getvalue(), 9)))
    assert "/ToUnicode" in mended.pages[1]["/Resources"]["/Font"]["/C"]


def test_damage_anywhere_leaves_the_file_to_the_reader_of_its_text():
    whole, chance = pdf("", Title="Tides", CreationDate="D:20240301"), random.Random(1)
    for _ in range(200):
        data = bytearray(whole)
        for _ in range(3):
            data[chance.randrange(9, len(data))] = chance.choice(b"0/[]<>( Rx")
        assert with_trusted_fonts(bytes(data), 9).startswith(b"%PDF")
        assert declared_properties(bytes(data)).author is None


@pytest.mark.parametrize("read", [declared_properties, lambda data: with_trusted_fonts(data, 9)])
def test_a_fault_that_is_not_the_files_is_not_hidden(monkeypatch, read):
    def exhausted(stream):
        raise MemoryError

    monkeypatch.setattr(pypdf, "PdfReader", exhausted)
    with pytest.raises(MemoryError):
        read(pdf(""))
