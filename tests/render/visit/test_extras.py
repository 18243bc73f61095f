"""What a visit can be asked for besides its capture."""

from blocks.snapshot import unpack
from render.options import Extras
from render.sources.targets import url_target
from tests.blocksift.sites import article


def test_a_pause_lets_late_text_into_the_snapshot_and_the_markup(server, renderers):
    late = "<script>requestAnimationFrame(function wait(now) { now < 1200 ? requestAnimationFrame(wait) : "
    late += "document.querySelector('.story').append('Late' + 'comer.') })</script>"
    target = url_target(server.page(article("pauses", extra=late + "<p hidden>Unseen</p>")))
    capture, found = renderers.run(renderers.get().visit(target, extras=Extras(pause_s=2, markup=True)))
    assert "Latecomer." in unpack(capture.snapshots[0]).text(0)
    assert "Latecomer." in found.markup and '<p hidden="">Unseen</p>' in found.markup


def test_only_the_pages_of_one_owner_share_a_cache(server, renderers):
    server.route("/owned.css", "p { color: navy }", "text/css", headers={"Cache-Control": "max-age=600"})
    url = server.page(article("owners", head="<link rel=stylesheet href=/owned.css>"))
    renderer = renderers.get(shared=True)

    def downloads_after(owner):
        renderers.run(renderer.visit(url_target(url), extras=Extras(owner=owner)))
        return sum(request.path == "/owned.css" for request in server.requests)

    assert list(map(downloads_after, ["one", "one", "other", None, None, "one"])) == [1, 1, 2, 3, 4, 4]
