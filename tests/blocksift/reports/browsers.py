"""Four verbs, by which a test drives Chromium and Firefox alike."""

FINDERS = "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];"
# Two frames pass first, so that what a script has moved is where the reader sees it.
SETTLED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Chromium:
    def __init__(self, show):
        self._show = show

    def open(self, path):
        self._page = self._show(path)

    def click(self, selector):
        self._page.locator(selector).first.click()

    def press(self, *keys):
        for key in keys:
            self._page.keyboard.press(key) if key.isascii() else self._page.keyboard.type(key)

    def value(self, expression):
        return self._page.evaluate(f"() => {{ {FINDERS} return {SETTLED}.then(() => {expression}); }}")
