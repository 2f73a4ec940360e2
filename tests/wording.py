"""What has no place in words that are meant for people."""

import re

from faultbook.cli.main import EVERY

_WORDS = "|".join(sorted({command.split()[0] for command in EVERY}))
COMMAND_LINE = re.compile(rf"faultbook (?:{_WORDS})\b|`(?:{_WORDS}) [a-z]|(?<![\w-])--[a-z][a-z-]+")
JARGON = re.compile(
    r"(Input|String|Tuple|List|Value) should|Value error|Field required|Extra inputs"  # pydantic
    r"|[a-z]\.\d+\.[a-z]|[a-z]\[\d+\]"  # a field's path
    r"|\['|\('[^']*',|datetime\.|\w\(\w+="  # Python's own notation
    r"|\b[ctm]\d+\b|\b[0-9a-f]{32}\b"  # an internal id
)
