"""The colours of all pictures, and a canvas for those that are drawn without matplotlib."""

from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement

INK, MUTED, RULE = "#1c2733", "#5b6875", "#dde2e7"
BLUE, SLATE, AMBER, PALE = "#1f62a8", "#8d9bab", "#b9610c", "#e9f1fa"


class Canvas:
    """An SVG picture on white. An attribute is named with _ in place of -."""

    def __init__(self, width: float, height: float) -> None:
        width, height = round(width), round(height)
        self.svg = Element(
            "svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}"
        )
        font = {"font_size": 12, "font_family": "Arial, sans-serif"}
        styled(self.svg, width=width, height=height, fill=INK, **font)
        self.add("rect", width=width, height=height, fill="white")

    def add(self, tag: str, **attributes: object) -> Element:
        return styled(SubElement(self.svg, tag), **attributes)

    def text(self, text: str, x: float, y: float, **attributes: object) -> Element:
        element = self.add("text", x=x, y=y, dy=4, **attributes)
        element.text = text
        return element

    def name(self, name: str, letters: int, x: float, y: float, **attributes: object) -> None:
        """A user's text, shortened to so many letters. Pointing at it shows it whole."""
        text = self.text(label(name, letters), x, y, **attributes)
        if len(name) > letters:
            SubElement(text, "title").text = label(name, len(name))


def label(name: str, most: int) -> str:
    """A name that fits, in characters that XML allows. Its end often tells it from its like."""
    name = "".join(character if character.isprintable() else " " for character in name)
    end = most // 3
    return name if len(name) <= most else f"{name[: most - end - 1]}…{name[-end:]}"


def pixels(name: str, letters: int) -> float:
    """The width of a name that is shortened to so many letters, by a generous estimate."""
    return sum(
        12 if east_asian_width(letter) in "WF" else 8.6 if letter.isupper() else 6
        for letter in label(name, letters)
    )


def styled(element: Element, **attributes: object) -> Element:
    for name, value in attributes.items():
        element.set(
            name.replace("_", "-"), f"{value:.5g}" if isinstance(value, float) else str(value)
        )
    return element
