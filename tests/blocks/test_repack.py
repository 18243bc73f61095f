from blocks.snapshot import repack, unpack

PAGE = """<title>Trees</title><p style="position: absolute; top: -40px">Above <b>the</b> fold, 二</p>
<ul><li><a href="/ash" class="tree">Ash</a><li>7<br>Birch</ul><img src="/elm.png" width="600" height="400">"""


def test_a_repacked_snapshot_is_the_same_snapshot(capture_html):
    [packed] = capture_html(PAGE, "https://a.test/").snapshots
    stored = repack(packed)
    assert stored != packed and repack(stored) == stored
    assert unpack(stored) == unpack(packed)
