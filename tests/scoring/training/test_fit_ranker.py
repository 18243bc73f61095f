from blocks.layout import lay_out
from scoring.training.fit_ranker import MetadataPage, agrees, fit_rankers
from tests.blocks.metadata.test_metadata import PROSE
from tests.blocks.plain_pages import plain_snapshot


def labelled_page(number):
    """The author and the date stand in the second line, and every third page has neither."""
    name, day = f"Ana {chr(65 + number % 26)}eed", f"2024-03-{1 + number % 28:02}"
    byline = f"<p class=credit><i>{name}</i></p><p class=credit>{day}</p>" if number % 3 else ""
    page = f"<title>Buy {number} tables</title><h1>Tide {number}</h1><p>Harbour Notes</p>{byline}{PROSE}"
    snapshot = plain_snapshot(f"{page}<footer>1999-01-01</footer>", f"https://site{number}.test/tide")
    labels = {"title": f"Tide {number}", "author": byline and name, "published": byline and day}
    return MetadataPage("own", f"site{number}", labels, snapshot, lay_out(snapshot).nodes)


def test_the_rankers_learn_from_other_sites_what_a_page_gives_and_when_it_gives_nothing():
    pages = [labelled_page(number) for number in range(60)]
    weights, held_out = fit_rankers(pages)
    assert held_out == [{field: value or None for field, value in page.labels.items()} for page in pages]
    assert fit_rankers(pages)[0] == weights


def test_values_agree_whatever_their_spelling():
    assert agrees("author", "Li Wei; Ana Reed", "By Ana Reed and Li Wei")
    assert agrees("published", "2024-03-05T09:00:00+01:00", "2024-03-05")
    assert agrees("author", None, "")
    assert not agrees("title", "Tides", None)
