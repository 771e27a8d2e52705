"""Text files, as editors and spreadsheets save them."""

import json


def decode_text(content: bytes) -> str:
    """Any Unicode, with or without its mark, and else Windows-1252."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")
