import gzip
import io
import json
import random
import tarfile
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocks.errors import BlocksiftError
from blocks.urls import normalize
from render.sources import targets as sources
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
        (b"PK\x03\x04\x14\x00", "a ZIP file that is cut off"),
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


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "bookmarks.html",
            f'<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n<DT><A HREF="{A}" ICON="data:,x">A</A>\n'
            f'<DT><A HREF="javascript:go()">Tool</A><DT><a add_date="1" href="{B.replace(",", "&#44;")}">B</a>\n'
            f'<DT><A HREF="place:sort=8">Recent</A>\n<DT><A HREF="{C}">文章</A></DL>',
        ),
        ("urls.jsonl", f'{{"url": "{A}", "image": "{B}"}}\n\n{{"URL": "{B}"}}\n{json.dumps({"page": C})}\n'),
        ("urls.json", json.dumps([A, B, C], indent=1)),
        ("urls.json", f"// exported today\n```json\n{json.dumps([A, B, C])}\n```"),
        ("urls.json", f'[\n  "{A}",\n  "{B}",\n  "{C}",\n]'),
        ("urls", json.dumps([{"link": A}, {"link": B}, C])),
        ("urls.json", json.dumps({"name": "Mine", "urls": [A, B, C]})),
        ("links.md", f'# Reading\n\nSome words.\n\n- [One](<{A}> "title") - good\n1. **[Two]({B})**\n* [ ] {C}\n'),
        ("links.txt", f"- [![badge](https://img.test/1.svg)]({A}), [top](#top)\n- <{B}>\n- 见 {C}。"),
        ("links.md", f"| Name | Link |\n|---|---|\n| One | [a]({A}) |\n| Two | [b][2] |\n\n[2]: {B}\n(see {C})."),
        ("links.md", f"```\nexample.com/a\n{B} # the second\n```\n{C}"),
    ],
)
def test_lists_with_a_syntax_of_their_own(read, name, text):
    assert urls(read(text, name)) == [A, B, C]


def test_a_markdown_link_may_hold_brackets_and_a_relative_one_is_a_row(read):
    good, bad = read("- [Tea [drink]](https://example.com/Tea_(drink))\n- [Rules](RULES.md)", "links.md")
    assert (good.url, bad.url) == ("https://example.com/Tea_(drink)", "RULES.md")
    assert "line 2: a relative link" in bad.invalid


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", f'{{"key": "SECRET"\n{{"url": "{A}", "site": "mine"}}\n{{"key": "SECRET"}}'),
        ("a.csv", f"password,url,site\nSECRET,,\nx,{A},mine\nSECRET,{C},y,z"),
    ],
)
def test_a_row_without_a_url_is_known_by_its_place_alone(read, name, text):
    first, good, last = read(text, name)
    assert (good.url, good.site) == (A, "mine")
    assert first.invalid and last.invalid and first.url != last.url
    assert "SECRET" not in repr([first, last])


def tar_file():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("post.html"))
    return content.getvalue()


HAR = json.dumps({"log": {"entries": [{"request": {"url": A, "cookies": [{"value": "SECRET"}]}}]}}, indent=1)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (HAR, "a HAR file"),
        (HAR.replace("\n", "").encode("utf-8-sig"), "a HAR file"),
        (HAR[:-9], "neither JSON nor JSON Lines"),
        (json.dumps({"cookies": [{"value": "SECRET"}], "origins": []}), "a browser's saved login"),
        ('{"token": "SECRET"}', "JSON with no `url` field"),
        ("# Netscape HTTP Cookie File\n.example.com\tTRUE\t/\tFALSE\t0\tid\tSECRET", "a file of cookies"),
        ("".join(f"KEY_{number}=SECRET\n" for number in range(20)), "text with no web address"),
        (tar_file(), "a tar archive"),
        (b"\x89PNG\r\n", "an image"),
        (b"SQLite format 3\x00", "an SQLite database"),
        ('<?xml version="1.0"?>\n<opml version="2.0">', "an OPML list"),
        ('<?xml version="1.0"?>\n<project/>', "XML, but neither"),
        (b"\x7fELF\x02\x01\x01" + bytes(40) + b"x", "binary data"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 26 else "",
)
def test_a_file_that_cannot_be_a_list_is_refused_by_what_it_is(read, content, kind):
    with pytest.raises(BlocksiftError, match=f"urls.txt is {kind}") as raised:
        read(content)
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize(
    "line",
    [
        "ann:{}@example.com/x",
        "ann@mail.test:{}@example.com/x",
        "//ann:{}@example.com",
        "https://ann:{}@example.com/x",
        "https://ann.lee-x:{}@127.0.0.1:8000/x",
        "ftp://ann:{}@example.com/x",
        "htps://ann:{}@example.com/x",
        "https:/ann:{}@example.com/x",
        "see https://ann:{}@example.com/x for more",
        "https://ann:{}@example.com:99999/x",
        "https://ann:{}@exa mple.com/x",
    ],
)
@pytest.mark.parametrize("password", ["QQ", "QQ/QQ", "QQ#QQ", "QQ?QQ", "77/QQ", "#QQ", "QQ@QQ/QQ", "QQ QQ", "QQ\\QQ"])
def test_no_password_is_stored_however_the_line_is_broken(read, line, password):
    line = line.format(password)
    for target in [*read(line), *read_sources([line], pytest.fail)]:
        stored = f"{target.url} {(target.invalid or '').rpartition('urls.txt')[2]}"
        assert "qq" not in stored.lower() and "77" not in stored
        assert "mple.com" in target.url or "127.0.0.1" in target.url


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/@ann/post",
        "https://example.com:8443/lib@1.2.3/a.html",
        "http://localhost:8000/logo@2x.png",
        "http://wiki:8080/@ann.lee",
        "http://wiki:8080/lib@1.2.3/a.html",
        "http://wiki:8080/find?mail=ann@example.com",
        "https://Example.com/a/../b/%7euser?q=茶#Top",
    ],
)
def test_a_valid_url_is_its_own_key(url):
    target = url_target(url)
    assert (target.url, target.invalid) == (url, None)


@pytest.mark.parametrize(
    ("written", "request_url"),
    [
        ("http://0x7f.1/a", "http://127.0.0.1/a"),
        ("https://example.com\\@other.test/", "https://example.com/@other.test/"),
        ("https://ｅxample.com:443/a/./b", "https://example.com/a/b"),
        ("http://1.2.3.999/", None),
    ],
)
def test_the_request_is_what_the_browser_would_make_of_the_url(written, request_url):
    assert url_target(written).request_url == request_url


@pytest.mark.parametrize("start", [b"<urlset>", A.encode()], ids=["sitemap", "list"])
def test_a_file_that_unpacks_past_the_limit_is_refused_without_being_held(read, monkeypatch, start):
    monkeypatch.setattr(sources, "MAX_LIST_BYTES", 100 << 20)
    content = gzip.compress(start) + gzip.compress(b" " * (1 << 20)) * 120
    tracemalloc.start()
    try:
        with pytest.raises(BlocksiftError, match="larger than the limit"):
            read(content, "big.gz")
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.sampled_from(["a.cn", "1.a", "-.xn--a.cn", "a.0x", "A.cn"]), st.text("aZ2eE_~%&=+,;/?#.-'", max_size=8))
def test_the_shortcut_for_plain_urls_agrees_with_the_parser(host, rest):
    url = f"https://{host}/{rest}"
    assert url_target(url).request_url == normalize(url)
