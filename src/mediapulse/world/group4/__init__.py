"""Group 4: subscribers and their invoices."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

from mediapulse.table import Row, Table
from mediapulse.world.base import Slice, clock, model, raw
from mediapulse.world.group4 import ledger

MONEY = "decimal(10,2)"
SUBSCRIBER = "email varchar, invoice_email varchar, country varchar, plan varchar, signed_up_on date"
INVOICE = "invoice_id varchar, subscriber_id varchar, issued_on date, due_on date, paid_on date, discount_pct integer"


def grouped(rows: Iterable[Row], key: Callable[[Row], Any]) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def total(rows: Iterable[Row]) -> Decimal:
    return sum((row["amount"] for row in rows), Decimal(0))


def in_dollars(rows: Iterable[Row]) -> list[Row]:
    return [row | {"amount": Decimal(row["amount"]) / 100} for row in rows]


class Billing(Slice):
    @cached_property
    def _subscribers(self) -> list[Row]:
        return ledger.subscribers(self.rng("subscribers"), self.scale)

    @cached_property
    def _invoices(self) -> list[Row]:
        return ledger.invoices(self.rng("invoices"), self._subscribers)

    @raw("billing.subscribers")
    def subscribers(self, day: int) -> Table:
        rows = (row for row in self._subscribers if row["signed_up_on"] <= clock(day).date())
        return Table.of(f"subscriber_id varchar, name varchar, {SUBSCRIBER}", rows)

    @raw("billing.invoices")
    def invoices(self, day: int) -> Table:
        today = clock(day).date()
        issued = (row for row in self._invoices if row["issued_on"] <= today)
        rows = (row | {"paid_on": None} if row["paid_on"] and row["paid_on"] > today else row for row in issued)
        return Table.of(f"{INVOICE}, amount integer, is_test boolean", rows)

    @raw("billing.refunds")
    def refunds(self, day: int) -> Table:
        rows = ledger.refunds(self.rng("refunds"), self._invoices)
        return Table.of("refund_id varchar, invoice_id varchar, refunded_on date, amount integer", rows)

    @raw("billing.tickets")
    def tickets(self, day: int) -> Table:
        rows = (row for row in ledger.tickets(self.rng("tickets"), self._subscribers) if row["opened_at"] <= clock(day))
        return Table.of("ticket_id varchar, email varchar, topic varchar, opened_at timestamp", rows)

    @model
    def stg_billing__subscribers(self, day: int) -> Table:
        return Table.of(f"subscriber_id varchar, {SUBSCRIBER}", self.subscribers(day))

    @model
    def stg_billing__tickets(self, day: int) -> Table:
        return self.tickets(day)

    @model
    def stg_billing__invoices(self, day: int) -> Table:
        return Table.of(f"{INVOICE}, amount {MONEY}", in_dollars(r for r in self.invoices(day) if not r["is_test"]))

    @model
    def stg_billing__refunds(self, day: int) -> Table:
        columns = f"refund_id varchar, invoice_id varchar, refunded_on date, amount {MONEY}"
        return Table.of(columns, in_dollars(self.refunds(day)))

    @model
    def monthly_billings(self, day: int) -> Table:
        refunds = grouped(self.stg_billing__refunds(day), lambda row: row["invoice_id"])
        months = grouped(self.stg_billing__invoices(day), lambda row: row["issued_on"].replace(day=1))
        rows = (
            {"billing_month": month, "invoices": len(invoices), "billed": total(invoices)}
            | {"refunded": total(refund for invoice in invoices for refund in refunds[invoice["invoice_id"]])}
            for month, invoices in months.items()
        )
        return Table.of(f"billing_month date, invoices bigint, billed {MONEY}, refunded {MONEY}", rows)

    @model
    def billings_by_country(self, day: int) -> Table:
        payers = self.subscribers(day).by("subscriber_id")
        countries = grouped(self.stg_billing__invoices(day), lambda row: payers[row["subscriber_id"]]["country"])
        rows = (
            {"country": country or "unknown", "billed": total(invoices)}
            | {"subscribers": len({invoice["subscriber_id"] for invoice in invoices})}
            for country, invoices in countries.items()
        )
        return Table.of(f"country varchar, subscribers bigint, billed {MONEY}", rows)

    @model
    def fct_invoices(self, day: int) -> Table:
        invoices = self.stg_billing__invoices(day)
        return Table.of(
            f"invoice_id varchar, subscriber_id varchar, issued_on date, paid_on date, amount_due {MONEY}",
            (row | {"amount_due": row["amount"] * (100 - (row["discount_pct"] or 0)) / 100} for row in invoices),
        )

    @model
    def dim_subscribers_v1(self, day: int) -> Table:
        return self.subscribers(day).select("subscriber_id", "country", "plan", "signed_up_on")

    @model
    def dim_subscribers_v2(self, day: int) -> Table:
        return Table.of(
            "subscriber_id varchar, country varchar, tier varchar, billing_period varchar, signed_up_on date",
            (
                row | dict(zip(("tier", "billing_period"), row["plan"].rsplit("_", 1), strict=True))
                for row in self.subscribers(day)
            ),
        )

    @model
    def plan_mix(self, day: int) -> Table:
        counts = Counter(row["plan"] for row in self.subscribers(day))
        return Table.of("plan varchar, subscribers bigint", ({"plan": p, "subscribers": n} for p, n in counts.items()))

    @model
    def subscriber_balances(self, day: int) -> Table:
        unpaid = self.stg_billing__invoices(day).where(lambda row: row["paid_on"] is None)
        owed = grouped(unpaid, lambda row: row["subscriber_id"])
        rows = (
            {"subscriber_id": key, "balance": total(owed[key]), "has_open_invoices": bool(owed[key])}
            for key in self.subscribers(day).by("subscriber_id")
        )
        return Table.of(f"subscriber_id varchar, balance {MONEY}, has_open_invoices boolean", rows)

    @model
    def upgrade_offers(self, day: int) -> Table:
        balances = self.subscriber_balances(day).by("subscriber_id")
        basic = self.subscribers(day).where(lambda row: row["plan"] == "basic_monthly")
        settled = basic.where(lambda row: not balances[row["subscriber_id"]]["has_open_invoices"])
        return settled.select("subscriber_id", "country")

    @model
    def daily_billings(self, day: int) -> Table:
        issued = grouped(self.stg_billing__invoices(day), lambda row: row["issued_on"])
        first, last = min(issued), max(issued)
        rows = []
        for date in (first + timedelta(days=n) for n in range((last - first).days + 1)):
            count, paid = len(issued[date]), sum(row["paid_on"] is not None for row in issued[date])
            share = round(paid / count, 4) if count else None
            rows.append({"issued_on": date, "invoices": count, "paid_share": share})
        return Table.of("issued_on date, invoices bigint, paid_share double", rows)
