import gzip
import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocks.errors import BlocksiftError
from render.sources.targets import read_sources, url_target

A, B, C = "https://example.com/a", "https://example.com/b?ids=1,2;3|4", "https://例子.中国/文章"


@pytest.fixture
def read(tmp_path):
    def read(content, name="urls.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sources([path], pytest.fail)

    return read


def urls(targets):
    assert [target.invalid for target in targets if target.invalid] == []
    return [target.url for target in targets]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_encodings_and_line_ends(read, encoding, newline):
    assert urls(read(newline.join([A, B, C, ""]).encode(encoding))) == [A, B, C]


@pytest.mark.parametrize(
    "text",
    [
        f"# to read\n\n  {A}  \n\xa0\n{B} # the second\n{A}\n{C}",
        f"\"{A}\"\n'{B}'\n“{C}”",
        f'"{A}",\n"{B}",\n<{C}>',
        "example.com/a\n//example.com/b?ids=1,2;3|4\n例子.中国/文章",
        f"My reading\nURL\n{A}\n{B}\n{C}",
        f"```\n{A}\n{B}\n\ufeff{C}\n```",
        f'My export\n\nTitle,Url\n"One,\ntwo",{A}\n,\n"Two" again,"{B}"\nTitle,Url\nThree,{C}',
        f'sep=;\nid;LINK\n1;{A}\n#2;"{B}"\n# gone;https://example.com/gone\n3;{C}',
        f"标题\t链接\n一\t{A}\n二\t{B}\n三\t{C}",
        f'name,where to find it\none,{A}\ntwo,"{B}"\nthree,{C}',
        f"{A}\tOne\n{B}\tTwo\n{C}\tThree",
        f'image,url\nhttps://example.com/1.png,{A}\nhttps://example.com/2.png,"{B}"\n,{C}',
    ],
)
def test_a_list_as_people_save_it_equals_the_clean_one(read, text):
    assert urls(read(text)) == [A, B, C]


def test_a_comma_after_a_url_separates_only_in_a_table(read):
    text = "https://example.com/a,1\nhttps://example.com/b,2"
    assert urls(read(text)) == text.split()
    assert urls(read(text, "urls.csv")) == ["https://example.com/a", "https://example.com/b"]


def test_the_site_column_groups_pages(read):
    targets = read(f"Site,URL\n科技 ,{A}\n,{C}\n", "urls.csv")
    assert [(target.url, target.site) for target in targets] == [(A, "科技"), (C, None)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("just some words", "not a URL"),
        ("notes.txt", "not a URL"),
        ("someone@example.com", "not a URL"),
        ("file:///etc/hostname", "only http"),
        ("javascript:alert(1)", "only http"),
        ("https://", "host name"),
        ("https://example.com:99999/", "range"),
        ("https://example.com/x A title", "spaces"),
        ("https://example.com/x https://example.com/y", "spaces"),
        ("https://example.com/" + "x" * 40_000, "at most"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_line_is_a_target_with_its_line_number(read, line, cause):
    first, bad, last = read(f"{A}\n\n{line}\n{C}\n")
    assert (first.url, last.url, bad.request_url) == (A, C, None)
    assert "urls.txt, line 3: " in bad.invalid
    assert cause in bad.invalid


def test_a_bad_row_costs_no_other_row(read):
    targets = read(f'title,url\n"never closed,https://example.com/x\nOne,{A}\nNo address,\nTwo,{B}\nThree,{C}\n')
    assert [target.url for target in targets if not target.invalid] == [A, C]
    assert [target.invalid.split("line ")[1][:12] for target in targets if target.invalid] == [
        "2: the URL c",
        "4: the URL c",
        "5: more cell",
    ]


def test_a_legacy_encoding_spoils_only_the_urls_that_depend_on_it(read):
    good, bad = read(f"标题,链接\n第一篇,{A}\n第二篇,{C}\n".encode("gbk"))
    assert good.request_url == A
    assert "line 3: not UTF-8" in bad.invalid


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04\x14\x00", "save a spreadsheet"),
        (b"# nothing yet\n", "no URL or page"),
        (gzip.compress(A.encode())[:-9], "cannot unpack"),
        (f"old,new\n{A},{C}\n".encode(), "several columns"),
    ],
)
def test_an_unreadable_list_names_the_cause(read, content, cause):
    with pytest.raises(BlocksiftError, match=cause):
        read(content)


@pytest.mark.parametrize("name", ["urls.txt", "urls.md", "lists/urls"])
def test_a_missing_file_is_not_taken_for_a_host(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BlocksiftError, match=f"cannot read {name}: No such file"):
        read_sources([name], pytest.fail)


def test_standard_input_urls_and_gzipped_lists_are_sources(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{A}\n{B}\n".encode())))
    (tmp_path / "urls.gz").write_bytes(gzip.compress(f"{B}\n{C}".encode()))
    assert urls(read_sources(["-", "example.com/a", tmp_path / "urls.gz"], pytest.fail)) == [A, B, C]


@pytest.mark.parametrize(
    ("written", "url", "request_url"),
    [
        (C, C, "https://xn--fsqu00a.xn--fiqs8s/%E6%96%87%E7%AB%A0"),
        ("localhost:8000/a", "http://localhost:8000/a", "http://localhost:8000/a"),
        ("[::1]:8000", "http://[::1]:8000", "http://[::1]:8000/"),
        ("HTTP://Example.com/my file.html", "http://Example.com/my file.html", "http://example.com/my%20file.html"),
        ("https://me:secret@example.com/a", A, "https://me:secret@example.com/a"),
    ],
)
def test_a_row_keeps_the_written_url_and_the_request_is_ascii(written, url, request_url):
    target = url_target(written)
    assert (target.url, target.request_url) == (url, request_url)


def test_personal_tokens_stay_in_the_request_only(read):
    link = "https://mp.weixin.qq.com/s?__biz=MzA=&mid=1&idx=1&sn=ab&pass_ticket={}"
    (target,) = read(f"{link.format('SECRET')}\n{link.format('OTHER')}")
    assert "SECRET" in target.request_url
    assert "SECRET" not in target.url


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from(["", "http://", "https://a.cn/", "//"]), st.text('ab.:/@[]#?%\\ -1中。\x00\ud800"', max_size=12))
def test_any_text_is_either_fetchable_or_invalid(prefix, text):
    target = url_target(prefix + text)
    assert bool(target.invalid) != bool(target.request_url)
    assert target.invalid or (target.request_url.isascii() and target.request_url.startswith("http"))
    assert target.url.encode().decode() == target.url


@pytest.mark.parametrize("seed", range(30))
def test_stray_lines_never_cost_a_listed_url(read, seed):
    draw = random.Random(seed)
    listed = [f"https://example.com/{number}{draw.choice(['', ',x', ';y'])}" for number in range(8)]
    lines = listed + draw.choices(["", "# note", "a, b", '"', "link", "url,site", "see, https://example.org/"], k=5)
    draw.shuffle(rest := lines[1:])
    assert set(listed) <= {target.request_url for target in read("\n".join([listed[0], *rest]))}
