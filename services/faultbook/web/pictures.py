"""Charts inside a page. The content security policy allows no inline style, even in SVG."""

from xml.etree.ElementTree import fromstring, tostring

from markupsafe import Markup


def inline(svg: str, label: str) -> Markup:
    """One of our own pictures, with each style as the SVG attribute of the same name."""
    root = fromstring(svg)
    for element in root.iter():
        element.tag = _local(element.tag)
        styles = (style.partition(":") for style in element.attrib.pop("style", "").split(";"))
        element.attrib = {_local(name): value for name, value in element.attrib.items()} | {
            name.strip(): value.strip() for name, _, value in styles if value
        }
        element[:] = [child for child in element if _local(child.tag) != "style"]
    root.attrib |= {"role": "img", "aria-label": label}
    return Markup(tostring(root, encoding="unicode"))


def _local(name: str) -> str:
    return name.rpartition("}")[2]
