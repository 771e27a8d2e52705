from datetime import date

import pytest

from fourlens.documents.text.dates import find_date


@pytest.mark.parametrize(
    "text",
    [
        "Invoice Date: March 4, 2024\nDue Date: April 3, 2024",
        "Order date 1 March 2024\nInvoice date 4th March 2024",
        "Invoice no. 17 Date: 2024-03-04",
        "Date\n04-Mar-2024",
        "Previous statement date: 15 February 2024\nDate: 4 March 2024",
        "Passport issued on 3 March 2015\nDate: 4 March 2024",
        "Sampletown, EX 00000\nMarch 4, 2024\nThe Records Office\nDear Sir,",
        "Example Company\n4 March 2024\nDear Sir or Madam,",
        "Date: 03/04/2024\nPay by 03/18/2024",
        "Date: 04/03/24\nPay by 18/03/24",
        "Rechnungsdatum: 04.03.2024\nLieferdatum: 01.03.2024",
        "Musterstraße 1\nBerlin, den 4. März 2024\nSehr geehrte Damen und Herren",
        "Paris, le 4 mars 2024",
        "Fecha: 4 de marzo de 2024",
        "Board meeting\nMonday, March 4, 2024",
        "日期：2024年3月4日",
    ],
)
def test_a_documents_own_date_is_found(text):
    assert find_date(text) == date(2024, 3, 4)


@pytest.mark.parametrize(
    "text",
    [
        "Date: 03/04/2024",
        "Date: 03/04/2024\n03/18/2024 paid\n19/03/2024 paid",
        "Due date: 4 March 2024",
        "Date of birth: 4 March 1984",
        "Date of birth\n4 March 1984",
        "Valid until:\n4 March 2024",
        "We met on 4 March 2024 and agreed.",
        "Date: 4 March 2024\nDate: 9 March 2024",
        "Date: March 2024",
        "Date: 31 February 2024",
        "Date: 4 March 2099",
        "Date: 12 items 2024",
        "Version\n1.2.24",
        "Payment due by\n15 March 2024",
        "Zahlbar bis\n15.03.2024",
        "Company no. 123456\n30 June 2022",
        "Born\n14 May 1985",
        "For the year ended\nDecember 31, 2023",
        "Next bill date: 4 March 2024",
        "We have your letter\ndated 3 March 2021 and reply",
        "",
    ],
)
def test_an_unsure_date_is_left_out(text):
    assert find_date(text) is None
