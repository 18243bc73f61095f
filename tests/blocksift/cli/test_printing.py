import csv
import io
from decimal import Decimal

import pytest

from blocksift.cli.printing import print_csv, print_json_lines

FORMULAS = ['=HYPERLINK("http://a.test")', "+1+1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1+1", "-1e1+A1"]


def printed(capsys, names, *rows):
    print_csv(names, iter(rows))
    return capsys.readouterr().out


@pytest.mark.parametrize("text", FORMULAS)
def test_text_never_becomes_a_formula_in_a_cell_or_a_header(capsys, text):
    assert list(csv.reader(io.StringIO(printed(capsys, [text], (text,))))) == [[f"'{text}"]] * 2


def test_numbers_stay_numbers_and_other_text_stays_as_it_is(capsys):
    row = (-5, -0.5, Decimal("-1.25"), "-7", "+3.5e2", "a=b", "茶", None, True, ["=1"])
    assert printed(capsys, ["n"], row, (None,)) == 'n\n-5,-0.5,-1.25,-7,+3.5e2,a=b,茶,,true,"[""=1""]"\n""\n'


@pytest.mark.parametrize("gap", ["\r", "\n", ";", "\t", ","])
def test_text_cannot_start_a_cell_of_its_own(capsys, gap):
    assert printed(capsys, ["title"], (f"a{gap}=1",)) == f'title\n"a{gap}=1"\n'


def test_json_is_exact(capsys):
    print_json_lines(["title"], iter([("=1",)]))
    assert capsys.readouterr().out == '{"title":"=1"}\n'
