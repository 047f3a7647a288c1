"""The billing system's clean history, up to the last day of the story."""

from datetime import date, datetime, timedelta
from random import Random

from mediapulse.table import Row
from mediapulse.world.base import LAST_DAY, clock
from mediapulse.world.words import busy_moment, email, people

# In cents. Multiples of 20, so that every discount and fee comes to whole cents however it is rounded.
PRICES = {
    "basic_monthly": 780,
    "standard_monthly": 1160,
    "premium_monthly": 1740,
    "student_monthly": 480,
    "family_plus_monthly": 2380,
    "premium_annual": 17400,
    "family_plus_annual": 23800,
}
COUNTRIES = ("NL", "NL", "NL", "DE", "DE", "GB", "FR", "BE", "SE", "NO")
TOPICS = ("invoice", "invoice", "refund", "password", "cancel", "playback")
COUNTRY_ASKED_SINCE = date(2025, 1, 1)
BOOKS_OPEN = date(2025, 11, 3)
FIRST_DAY, LAST = clock(1).date(), clock(LAST_DAY).date()


def subscribers(rng: Random, scale: int) -> list[Row]:
    rows, plans = [], list(PRICES)
    for number, name in enumerate(people(rng, 80 * scale), 1):
        if number % 4 == 0:
            joined = COUNTRY_ASKED_SINCE - timedelta(days=1 if number == 4 else rng.randrange(1, 700))
        elif number % 15 == 0:
            joined = FIRST_DAY + timedelta(days=rng.randrange(1, LAST_DAY))
        else:
            joined = COUNTRY_ASKED_SINCE + timedelta(days=rng.randrange(300))
        address = email(name, number)
        payer = {3: f"accounts.payable{number}@example.com", 7: address.upper()}.get(number % 10)
        rows.append(
            {
                "subscriber_id": f"S{number:04}",
                "name": name,
                "email": address.title() if number % 9 == 0 else address,
                "invoice_email": payer,
                # The old form did not ask, and two people got past the new one.
                "country": None if number % 4 == 0 or number in (10, 21) else rng.choice(COUNTRIES),
                "plan": plans[number % len(plans)] if number <= 28 else rng.choices(plans, (6, 5, 3, 2, 1, 1, 1))[0],
                "signed_up_on": joined,
            }
        )
    return rows


def invoices(rng: Random, payers: list[Row]) -> list[Row]:
    rows = []
    for number, payer in enumerate(payers, 1):
        day = max(BOOKS_OPEN + timedelta(days=rng.randrange(28)), payer["signed_up_on"])
        while day <= LAST:
            issued = day + timedelta(days={5: 2, 6: 1}.get(day.weekday(), 0))  # no billing run at the weekend
            late = rng.choices((-12, -6, 0, 3, 7, 8, 20, None), (8, 6, 3, 2, 1, 1, 1, 1))[0]
            discount = rng.choices((None, 0, 10, 25, 50), (12, 2, 2, 1, 1))[0]
            rows.append(_invoice(payer, issued, -14 if number in (7, 14) else late, discount))
            day += timedelta(days=365 if payer["plan"].endswith("annual") else 30)
    # Of two prompt payers on the basic plan, one has a free invoice that nobody closed.
    rows = [row for row in rows if row["subscriber_id"] not in ("S0007", "S0014") or row["issued_on"] < FIRST_DAY]
    rows.append(_invoice(payers[6], BOOKS_OPEN, None, None) | {"amount": 0})
    rows.append(_invoice(payers[0], BOOKS_OPEN, 0, 100))
    rows.append(_invoice(payers[20], BOOKS_OPEN + timedelta(days=1), None, None))
    rows.append(_invoice(payers[1], FIRST_DAY, None, None))  # so that there is a month without refunds
    # The billing team tries out each release on the live system.
    rows += [_invoice(payers[n], BOOKS_OPEN + timedelta(days=21 * n), 0, None) | {"is_test": True} for n in range(6)]
    rows.sort(key=lambda row: row["issued_on"])
    return [row | {"invoice_id": f"INV{number:05}"} for number, row in enumerate(rows, 1)]


def _invoice(payer: Row, issued: date, days_late: int | None, discount: int | None) -> Row:
    due = issued + timedelta(days=14)
    return {
        "subscriber_id": payer["subscriber_id"],
        "issued_on": issued,
        "due_on": due,
        "paid_on": None if days_late is None else due + timedelta(days=days_late),
        "amount": PRICES[payer["plan"]],
        "discount_pct": discount,
        "is_test": False,
    }


def refunds(rng: Random, billed: list[Row]) -> list[Row]:
    """None is for the newest month. Some invoices are refunded in two equal parts."""
    paid = [r for r in billed if not r["is_test"] and r["paid_on"] and r["paid_on"] < FIRST_DAY - timedelta(days=20)]
    rows = []
    for number, invoice in enumerate(rng.sample(paid, len(paid) // 10)):
        for _ in range(1 if number % 3 else 2):
            when = invoice["paid_on"] + timedelta(days=rng.randrange(1, 20))
            rows.append({"invoice_id": invoice["invoice_id"], "refunded_on": when, "amount": invoice["amount"] // 4})
    rows.sort(key=lambda row: row["refunded_on"])
    return [row | {"refund_id": f"R{number:04}"} for number, row in enumerate(rows, 1)]


def tickets(rng: Random, writers: list[Row]) -> list[Row]:
    """People type their own address, as they please. Those who phone leave none."""
    known = [row for row in writers if row["signed_up_on"] < FIRST_DAY]
    rows: list[Row] = []
    for number in range(len(writers)):
        address = rng.choice(known)["email"].lower()
        typed = {0: address.upper(), 1: f"{address} ", 2: f" {address}", 3: None, 4: f"visitor.no{number}@example.com"}
        opened = busy_moment(rng, datetime(2026, 1, 5), clock(1 if number < 24 else LAST_DAY))
        rows.append({"email": typed.get(number % 12, address), "topic": rng.choice(TOPICS), "opened_at": opened})
    rows.sort(key=lambda row: row["opened_at"])
    return [row | {"ticket_id": f"T{number:04}"} for number, row in enumerate(rows, 1)]
