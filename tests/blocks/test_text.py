from hypothesis import given, settings
from hypothesis import strategies as st

from blocks.text import comparable, is_longer, length


@settings(derandomize=True, deadline=None)
@given(st.text("aé 潮の𠀀"), st.integers(0, 20))
def test_is_longer_agrees_with_length(text, limit):
    assert is_longer(text, limit) == (length(text) > limit)


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec="ascii")))
def test_ascii_is_compared_as_any_other_text(text):
    assert comparable(text) + "é" == comparable(text + "É")
