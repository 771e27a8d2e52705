import pytest

from fourlens.documents.text.garbling import is_garbled

PROSE = "This agreement between tenant and landlord covers rent, deposit, notice, repairs and other duties."


@pytest.mark.parametrize(
    "text",
    [
        "".join(chr(ord(letter) - 29) for letter in PROSE),
        "".join(chr(ord(letter) - 29) if letter != " " else " " for letter in PROSE),
        "".join(chr(0xF000 + ord(letter)) for letter in PROSE),
        "!\"#$ %&'( )*+# $%&' \"#!( ,-./ &'()",
        "Договор аренды квартиры между сторонами".encode("cp1251").decode("latin-1"),
        "\ufffd\ufffd\ufffd \ufffd\ufffd 12 \ufffd\ufffd\ufffd\ufffd",
    ],
)
def test_glyph_numbers_are_no_text(text):
    assert is_garbled(text)


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        "Name: ______________________ Date: __________\nContents " + ". " * 80 + "4",
        "01/02/2024 POS 1,204.50 -12.00 $3.10 (4.5%) 03/02/2024 ATM 20.00",
        "Smlouva o nájmu bytu: čtvrt roku, prst, krk, stvrzují smluvní strany svými podpisy dnes",
        "Hợp đồng thuê nhà giữa các bên được lập thành hai bản",
        "房屋租赁合同 第一条 租金每月支付",
        "\uf0b7 Experience with teams \uf0b7 Fluent French",
    ],
)
def test_real_pages_are_text(text):
    assert not is_garbled(text)
