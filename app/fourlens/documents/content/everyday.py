"""Ready-made types, for sorting an inbox before any example has been found."""

EVERYDAY_TYPES = {
    "invoice": (
        "a bill that asks for payment, with an invoice number, items, prices, VAT or tax, the "
        "total and a due date"
    ),
    "receipt": (
        "a till receipt or proof of payment from a shop, with items, subtotal, cash or card, "
        "change and thanks for your purchase"
    ),
    "bank statement": (
        "an account statement with the opening balance, dated transactions, debits and credits, "
        "and the closing balance"
    ),
    "payslip": (
        "an employee's pay for one period, with salary, gross pay, deductions, contributions and "
        "net pay"
    ),
    "tax form": (
        "a tax return, assessment or official form with numbered boxes for income, the taxpayer's"
        " details and a signature"
    ),
    "insurance": (
        "an insurance policy or claim, with the policy number, the insured, cover, premium and "
        "excess"
    ),
    "contract": (
        "an agreement in which the parties hereby agree to numbered terms, on obligations, "
        "liability, termination and governing law"
    ),
    "letter": (
        "a letter to someone, with addresses, a date, Dear Sir or Madam, a few paragraphs and "
        "Yours sincerely"
    ),
    "medical": (
        "a doctor's report, prescription or laboratory result for a patient, with diagnosis, "
        "findings and treatment"
    ),
    "certificate": (
        "a certificate or diploma which certifies that a named person has completed or been "
        "awarded something"
    ),
    "ticket": (
        "a ticket, boarding pass or booking confirmation, with passenger or guest, reference, "
        "seat, departure and arrival"
    ),
    "CV": (
        "a curriculum vitae or resume, with one person's contact details, employment history, "
        "education, skills and languages"
    ),
    "meeting minutes": (
        "the minutes of a meeting: who was present, the agenda, what was discussed, motions, "
        "votes and actions"
    ),
    "manual": (
        "a user guide with contents, safety warnings and steps for installation, setup, use and "
        "troubleshooting"
    ),
    "report": (
        "an annual or business report, with a summary, results for the year, revenue, figures and"
        " outlook"
    ),
    "presentation": (
        "the slides of a talk or lecture, with a title, the speaker, an outline and short bullet "
        "points"
    ),
}
