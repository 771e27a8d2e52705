import pytest

from fourlens.web.preferences import Preferences


@pytest.mark.parametrize(
    ("header", "meaning"),
    [
        ("", (False, None)),
        ("Respond-Async", (True, None)),
        ('wait="60"', (False, 60)),
        ("WAIT = 5 , respond-async", (True, 5)),
        ("respond-async; wait=7", (True, 7)),
        ("wait=0, wait=9", (False, 0)),
        ("wait=" + "9" * 5000, (False, 100)),
        ("wait=soon, no-respond-async", (False, None)),
        ('note="a, respond-async", max-wait=3', (False, None)),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_header_is_read_as_its_standard_has_it(header, meaning):
    assert Preferences.parse(header) == meaning
