"""A PDF's running lines are left out, what its pages cut is joined, and its scans are named."""

import random

import pytest

from tests.made_files import SCAN, line, lines, outcome_of, pdf

WORDS = "tide moon gauge harbour wall ferry storm water boat light rope sand wind chart hour".split()
FULL = "The gauge at the harbour mouth is read every hour, and the readings go into a ledger which the"


def prose(seed, y=130):
    rng = random.Random(seed)
    texts = [" ".join(rng.choices(WORDS, k=14)) for _ in range(4)]
    return lines([texts[0].capitalize(), *texts[1:], f"and so ends part {seed}."], y)


def dropped(outcome):
    return [
        node.text for node, verdict in zip(outcome.analysis.nodes, outcome.verdicts, strict=True) if not verdict.kept
    ]


@pytest.mark.parametrize(
    "margin",
    [
        lambda page: line("Harbour report", 40) + line(str(page + 11), 760, x=300),
        lambda page: line(f"Harbour report, page {page} of 6", 760),
        lambda page: line("Chapter 2. Tides", 40) + line(f"On the {WORDS[page]}", 40, x=450),
        lambda page: line(f"{page} Harbour office" if page % 2 else f"On the {WORDS[page]} {page}", 90),
        lambda page: line("港务年度报告", 40) + line(f"第{page}页", 760, x=300),
    ],
)
def test_running_lines_are_labelled_and_left_out(margin):
    outcome = outcome_of(pdf(*(margin(page) + prose(page) for page in range(1, 7))))
    assert outcome.document.text == outcome_of(pdf(*map(prose, range(1, 7)))).document.text
    assert len(dropped(outcome)) >= 6
    assert {each.reason for each in outcome.verdicts if not each.kept} == {"a running header, footer or page number"}


@pytest.mark.parametrize(
    "content",
    [
        lambda page: line(f"Exercise {page}", 80, size=16),
        lambda page: line(f"Invoice {page * 1371}", 80),
        lambda page: line(f"{page} See the ledger of the {WORDS[page]}", 720, size=8),
        lambda page: line("Vessel:", 45) + line(f"The {WORDS[page]}", 45, x=300) if page > 1 else "",
        lambda page: line(f"Order {5000 + page}", 60),
        lambda page: line(f"Total due: {page * 37}", 740),
        lambda page: line(str(page * 37), 700),
    ],
)
def test_content_near_the_edge_of_each_page_stays(content):
    assert dropped(outcome_of(pdf(*(content(page) + prose(page) for page in range(1, 7))))) == []


def test_the_first_and_last_lines_of_a_letter_stay():
    letter = line("Invoice 2024-117, due 30 June", 40) + prose(1) + line("Account 1203 0000 2020 51", 760)
    assert dropped(outcome_of(pdf(letter))) == []


@pytest.mark.parametrize("y", [80, 700])
def test_a_warning_on_every_page_stays_once(y):
    warning = "Never take more than 4 tablets a day."
    assert outcome_of(pdf(*(line(warning, y) + prose(page) for page in range(4)))).document.text.count(warning) == 1


def test_a_selector_keeps_the_running_lines():
    data = pdf(*(line("Harbour report", 40) + prose(page) for page in range(3)))
    assert outcome_of(data, keep=(".running-line",)).document.text.count("Harbour report") == 3


def test_a_paragraph_is_one_across_a_page_and_its_footnote():
    first = lines([FULL] * 3, 650) + line("1 Since the storm.", 720, size=7) + line("1", 760, x=300)
    second = line("clerk keeps in the tower.", 80) + prose(2) + line("2", 760, x=300)
    text = outcome_of(pdf(first, second)).document.text
    assert text.splitlines()[:2] == [f"{FULL} {FULL} {FULL} clerk keeps in the tower.", "1 Since the storm."]


def test_a_chinese_paragraph_is_joined_without_spaces():
    row = "港口的水位每小时记录一次并且写入值班室保管的登记簿以便"
    document = outcome_of(pdf(lines([row] * 3, 680), line("日后查阅。", 80) + line("另起一段。", 130))).document
    assert (document.text, document.language) == (f"{row * 3}日后查阅。\n另起一段。", "zh")


def test_a_table_is_one_across_pages():
    def table(hours, y):
        rows = [("Hour", "Level", "Wind"), *((f"{hour}:00", f"{hour}.5 m", WORDS[hour]) for hour in hours)]
        cells = ((text, row, column) for row, texts in enumerate(rows) for column, text in enumerate(texts))
        return "".join(line(text, y + 16 * row, 72 + 150 * column, bold=not row) for text, row, column in cells)

    document = outcome_of(pdf(prose(1) + table(range(1, 6), 630), table(range(6, 11), 80))).document
    assert document.markdown.count("| Hour | Level | Wind |") == 1
    assert "| 5:00 | 5.5 m | ferry |\n| 6:00 | 6.5 m | storm |" in document.markdown


def test_chunks_link_to_their_pages_and_the_file_tells_its_metadata():
    pages = [line(name, 90, size=18) + prose(at) for at, name in enumerate(["Tides", "Winds", "Ferries"])]
    document = outcome_of(pdf(*pages, Title="Microsoft Word - v2.doc", CreationDate="D:20240305080000Z")).document
    assert [(chunk.headings[-1], chunk.link[-7:]) for chunk in document.chunks(450)] == [
        ("Tides", "#page=1"), ("Winds", "#page=2"), ("Ferries", "#page=3")
    ]  # fmt: skip
    assert (document.title, document.published[:10], document.media_type) == ("Tides", "2024-03-05", "application/pdf")


def test_a_numbered_list_keeps_its_numbers():
    document = outcome_of(pdf(lines([f"7. {FULL}.", "8. Sign the ledger."], 200))).document
    assert document.text == document.markdown.strip() == f"7. {FULL}.\n8. Sign the ledger."
    for size in (60, 500):
        assert " ".join(chunk.text for chunk in document.chunks(size)).split() == document.text.split()


@pytest.mark.parametrize(
    "text",
    [
        r"Use a*b*c, snake_case_x, [x](y), $5 or $6, $(HOME) and C:\tides\new in the ledger.",
        "Write ~~old~~, <sup>2</sup> or [tides](https://example.test/a_b) in the ledger.",
    ],
)
def test_signs_of_markup_in_the_text_stay_as_they_are(text):
    assert outcome_of(pdf(line(text, 200))).document.text == text


@pytest.mark.parametrize("password", [None, ""])
def test_a_chinese_font_that_is_only_named_is_read_by_its_encoding(password):
    text = "第0123456789页 abc"
    assert outcome_of(pdf(line(text, 200), password=password)).document.text == text


def test_a_scan_is_no_success_even_with_a_stamp():
    outcome = outcome_of(pdf(*[SCAN + line("Scanned at the harbour office on a flatbed machine", 780)] * 2))
    assert (outcome.status, outcome.document) == ("scanned", None)


def test_scanned_pages_make_a_document_incomplete_and_blank_ones_do_not():
    document = outcome_of(pdf(prose(1), SCAN, SCAN, "", SCAN + prose(2))).document
    assert document.incomplete == "file: only a picture, and no text, on pages 2-3"
