import pytest

from fourlens.web import filters


@pytest.mark.parametrize(
    ("km2", "shown"),
    [(1234.567, "1,234.57 km²"), (0.18, "18.00 ha"), (0.0009, "900 m²"), (0, "0 m²")],
)
def test_an_area_is_shown_in_a_unit_that_suits_it(km2, shown):
    assert filters.area(km2) == shown


def test_a_margin_takes_the_unit_of_its_area():
    assert filters.area(0.5, like=5.5) == "0.50 km²"


def test_a_card_is_rendered_without_its_html_links_or_pictures():
    card = "# A\n\n**b** <script>c</script> [d](https://a.example) ![e](f.png)"
    assert filters.markdown(card) == (
        "<h3>A</h3>\n<p><strong>b</strong> &lt;script&gt;c&lt;/script&gt; d !e</p>\n"
    )


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["in/a.pdf"], "in/a.pdf"),
        (["a.pdf", "b.pdf"], "a.pdf, b.pdf"),
        (["in/a.pdf", "in/b.pdf"], "in (2 files)"),
        (list("abcd"), "a, b, c, … (4 files)"),
    ],
)
def test_files_that_are_not_all_named_are_counted(names, shown):
    assert filters.named_files(names) == shown
