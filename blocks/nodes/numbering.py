"""The labels of lists that count in letters or Roman numerals, by which a text refers to their items."""

from string import ascii_lowercase

from blocks.snapshot import NUMBERING, Element

HTML_TYPES = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
STYLES = {kind: style for style, kind in HTML_TYPES.items()}

_ALPHABETS = {
    "lower-alpha": ascii_lowercase,
    "upper-alpha": ascii_lowercase.upper(),
    "lower-greek": "αβγδεζηθικλμνξοπρστυφχψω",
    "hiragana": "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわゐゑをん",
    "katakana": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヰヱヲン",
    "hiragana-iroha": "いろはにほへとちりぬるをわかよたれそつねならむうゐのおくやまけふこえてあさきゆめみしゑひもせす",
    "katakana-iroha": "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
    "cjk-heavenly-stem": "甲乙丙丁戊己庚辛壬癸",
    "cjk-earthly-branch": "子丑寅卯辰巳午未申酉戌亥",
    "hangul": "가나다라마바사아자차카타파하",
    "hangul-consonant": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
}
_ROMAN = (
    (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L"), (40, "XL"),
    (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
)  # fmt: skip
_MAX_ROMAN = 3999


def counter_style(item: Element, owner: Element) -> str:
    """By its name in CSS; empty if nothing says. A snapshot of an older release has only the `type` attributes."""
    style = item.attrs.get(NUMBERING) or STYLES.get(item.attrs.get("type") or owner.attrs.get("type", ""), "")
    return style.replace("latin", "alpha")


def item_label(style: str, number: int) -> str:
    """Such as "b" or "IV". Empty where the item shows its number."""
    label = ""
    if letters := _ALPHABETS.get(style):
        while number > 0:
            number, place = divmod(number - 1, len(letters))
            label = letters[place] + label
    elif style in HTML_TYPES and number <= _MAX_ROMAN:
        for value, numeral in _ROMAN:
            times, number = divmod(number, value)
            label += numeral * times
    return label.lower() if style == "lower-roman" else label
