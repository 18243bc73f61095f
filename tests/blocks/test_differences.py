import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocks.differences import CONTEXT_CHARACTERS, MAX_ALIGNED, differences

FORMS = {"same": "{}", "removed": "[-{}-]", "added": "[+{}+]"}


def spelled(old, new):
    return ["".join(FORMS[mark].format(text) for mark, text in passage) for passage in differences(old, new)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("One.\n\nTwo.", "One.\nTwo.", []),
        ("One.\n\nTwo.\n\nThree.", "One.\n\nThree.\n\nFour.", ["[-Two.-]", "[+Four.+]"]),
        ("The ferry leaves at nine.", "The ferry leaves at ten.", ["The ferry leaves at [-nine-][+ten+]."]),
        (r"It costs \$1,029.90 now", r"It costs \$1,034.50 now", ["It costs $[-1,029.90-][+1,034.50+] now"]),
        ("收购价是每斤八十元。", "收购价是每斤九十五元。", ["收购价是每斤[-八十-][+九十五+]元。"]),
        (r"Match it with `a.b`", r"Match it with `a\.b`", ["Match it with `a[+\\+].b`"]),
        ("Closed for the winter.", "We open in May!", ["[-Closed for the winter.-]\n[+We open in May!+]"]),
    ],
)
def test_what_differs(old, new, expected):
    assert spelled(old, new) == expected


def test_only_the_text_near_a_change_is_given():
    filler = "and so on " * 99
    [passage] = spelled(f"{filler}ash {filler}elm {filler}", f"{filler}oak {filler}fir {filler}")
    assert passage.count("…") == 3 and len(passage) < 5 * CONTEXT_CHARACTERS


def test_a_line_too_long_to_compare_is_replaced_whole():
    old = "茶" * (MAX_ALIGNED + 1)
    assert spelled(old, old + "山") == [f"[-{old}-]\n[+{old}山+]"]


def test_one_line_is_found_among_very_many():
    lines = "\n".join(map(str, range(MAX_ALIGNED + 1)))
    assert spelled(lines, lines.replace("\n77\n", "\n")) == ["[-77-]"]


@settings(derandomize=True)
@given(*[st.text("ab 1.茶", min_size=1, max_size=40).filter(str.strip)] * 2)
def test_both_versions_of_a_short_line_can_be_read_back(old, new):
    marked = [each for passage in differences(old, new) for each in passage if each != ("same", "\n")]
    sides = ["".join(text for mark, text in marked if mark != other) for other in ("added", "removed")]
    assert sides == ([old, new] if old != new else ["", ""])
