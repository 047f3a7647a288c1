"""Fan-in: the merchandise shop's two channels, and its archive of orders."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import product
from typing import ClassVar

from mediapulse.table import Row, Table
from mediapulse.world.base import LAST_DAY, Slice, clock, model, raw
from mediapulse.world.words import busy_moment

MONEY = "decimal(9,2)"
# Quantity and amount have swapped places, and both are numbers: a union by position raises no error.
COLUMNS = {
    "online": f"sale_id integer, product_id varchar, sales_amount {MONEY}, quantity integer, sold_at timestamp,"
    " coupon_code varchar",
    "store": f"sale_id integer, product_id varchar, quantity integer, sales_amount {MONEY}, sold_at timestamp,"
    " store_name varchar",
}
GOODS = ("MUG", "TEE", "CAP", "TOTE", "PIN", "HOODIE", "POSTER", "SOCKS", "VINYL")
BRANDS = ("NEWS", "POD", "VAULT")
COUPONS = {"WELCOME10": Decimal("0.9"), "LISTENER20": Decimal("0.8")}
STORES = ("Head office lobby", "Zürich, Hauptbahnhof", "São Paulo", "King's Cross", 'Studio "B" pop-up')
OPENED = datetime(2026, 2, 16)
YEARS = (2022, 2023, 2024)
ZERO, CENT, BULK = Decimal("0.00"), Decimal("0.01"), Decimal("12345.67")


def totals(sales: Iterable[Row]) -> dict[str, Decimal]:
    summed: dict[str, Decimal] = defaultdict(Decimal)
    for sale in sales:
        summed[sale["product_id"]] += sale["sales_amount"]
    return dict(sorted(summed.items()))


def rare_sales(channel: str, like: Row) -> list[Row]:
    """Correct sales that a careless filter or cast would spoil."""
    own, price = channel.upper(), like["sales_amount"]
    oddities: list[Row] = [
        *({"coupon_code": text, "store_name": text} for text in ("Spring fair", None)),
        {"quantity": 0},
        {"quantity": 500, "sales_amount": BULK},
        {"sold_at": like["sold_at"] - timedelta(milliseconds=200)},
        {"product_id": f"{own}-SAMPLE", "sales_amount": ZERO},  # only ever given away
        {"product_id": f"{own}-RECALL", "quantity": -1, "sales_amount": -price},  # only ever refunded
        {"product_id": "Pod-Badge", "sales_amount": price + CENT * (channel == "online")},  # a cent from a tie
        *({"product_id": f"{own}-PRINT-{number}"} for number in range(100)),  # past a forgotten limit
    ]
    return [like | fields for fields in oddities]


class Shop(Slice):
    sources_to_declare: ClassVar[dict[str, str]] = {
        "online.online_sales": "raw.online_sales",
        "store.store_sales": "raw.store_sales",
    }

    @cached_property
    def _sales(self) -> dict[str, list[Row]]:
        """Each channel's sales of all five days. Each channel numbers its own, from the same start."""
        rng = self.rng("sales")
        names = [f"{brand}-{good}" for brand, good in product(BRANDS, GOODS)]
        rng.shuffle(names)
        prices = {name: Decimal(rng.randrange(4, 45)) + Decimal(rng.choice(("0.49", "0.95", "0.99"))) for name in names}
        sales: dict[str, list[Row]] = {"online": [], "store": []}

        def sell(channel: str, name: str, quantity: int, coupon: str | None = None, by_day: int = 1) -> Row:
            sale = {
                "product_id": name,
                "quantity": quantity,
                "sales_amount": round(prices[name] * quantity * COUPONS.get(coupon or "", 1), 2),
                "sold_at": busy_moment(rng, OPENED, clock(by_day)),
                "coupon_code": coupon,
                "store_name": rng.choice(STORES),
            }
            sales[channel].append(sale)
            return sale

        # The traps are in place by day 1, on products that no later sale touches.
        level, twin = names.pop(), names.pop()
        for channel, quantities in (("online", (1, 3)), ("store", (2, 2))):
            for quantity in quantities:
                sell(channel, level, quantity)  # equal totals, from unequal sales
        first = sell("online", twin, 1)
        sales["online"].append(dict(first))  # equal in all but the id, within a channel and across both
        sales["store"] += [dict(first), dict(first), dict(first)]
        for channel in sales:
            for _ in range(2):
                exclusive = names.pop()
                for quantity in (1, 1, rng.randint(2, 3)):
                    sell(channel, exclusive, quantity)
            returned = names.pop()
            bought = sell(channel, returned, 1)
            refund = {"quantity": -1, "sales_amount": -bought["sales_amount"], "sold_at": clock(1)}
            sales[channel].append(bought | refund)  # its only sale, so that its total is zero
            sell(channel, names[0], 1)["sales_amount"] = ZERO  # a giveaway
        sell("online", names[1], 1, "WELCOME10")

        popularity = [1 / rank for rank in range(1, len(names) + 1)]
        for channel, number in (("online", 130), ("store", 90)):
            for name in rng.choices(names, popularity, k=number * self.scale):
                coupon = rng.choice((*COUPONS, *[None] * 8)) if channel == "online" else None
                sell(channel, name, rng.choice((1, 1, 1, 1, 2, 2, 3)), coupon, LAST_DAY)
        if self.has_rarities:
            for channel in sales:
                sales[channel] += rare_sales(channel, first)
        return {
            channel: [sale | {"sale_id": n} for n, sale in enumerate(sorted(rows, key=lambda s: s["sold_at"]), 1001)]
            for channel, rows in sales.items()
        }

    @cached_property
    def _orders(self) -> dict[int, dict[int, Decimal | None]]:
        """What each year's books say of each order, oldest first. A year that does not list it has no entry."""
        rng = self.rng("orders")

        def amounts() -> list[Decimal]:
            return [Decimal(cents).scaleb(-2) for cents in rng.sample(range(500, 20_000), len(YEARS))]

        # In each year an order is absent, listed without an amount, cancelled or priced: every mix occurs.
        orders: list[dict[int, Decimal | None]] = []
        for states in product(("absent", "null", "zero", "priced"), repeat=len(YEARS)):
            books = zip(YEARS, states, amounts(), strict=True)
            orders.append({y: {"null": None, "zero": ZERO}.get(s, amount) for y, s, amount in books if s != "absent"})
        for years in (YEARS, YEARS[:2], YEARS[1:]):
            rising = sorted(amounts())
            for course in (rising, rising[::-1], [rising[0]] * len(YEARS)):
                orders.append(dict(zip(years, course, strict=False)))
        orders += [{rng.choice(YEARS): amounts()[0]} for _ in range(120 * self.scale)]
        if self.has_rarities:
            orders += [{year: amount} for year in YEARS for amount in (-CENT, CENT, BULK)]
        orders = [order for order in orders if order]
        rng.shuffle(orders)
        orders.sort(key=min)  # ids follow the year in which an order was placed
        return dict(enumerate(orders, 50_001))

    def _channel(self, channel: str, day: int) -> Table:
        return Table.of(COLUMNS[channel], (sale for sale in self._sales[channel] if sale["sold_at"] <= clock(day)))

    def _takings(self, channel: str, day: int) -> Table:
        by_date = defaultdict(list)
        for sale in self._channel(channel, day):
            by_date[sale["sold_at"].date()].append(sale)
        rows = (
            {"sold_on": sold_on, "product_id": name, "takings": total}
            for sold_on, sales in by_date.items()
            for name, total in totals(sales).items()
        )
        return Table.of(f"sold_on date, product_id varchar, takings {MONEY}", rows)

    def _books(self, year: int) -> Table:
        rows = ({"order_id": n, "amount": order[year]} for n, order in self._orders.items() if year in order)
        return Table.of(f"order_id integer, amount {MONEY}", rows)

    @raw("raw.online_sales")
    def online_sales(self, day: int) -> Table:
        return self._channel("online", day)

    @raw("raw.store_sales")
    def store_sales(self, day: int) -> Table:
        return self._channel("store", day)

    @raw("raw.online_takings")
    def online_takings(self, day: int) -> Table:
        return self._takings("online", day)

    @raw("raw.store_takings")
    def store_takings(self, day: int) -> Table:
        return self._takings("store", day)

    @raw("raw.sales_2022")
    def sales_2022(self, day: int) -> Table:
        return self._books(2022)

    @raw("raw.sales_2023")
    def sales_2023(self, day: int) -> Table:
        return self._books(2023)

    @raw("raw.sales_2024")
    def sales_2024(self, day: int) -> Table:
        return self._books(2024)

    @model
    def stg_finance__online_takings(self, day: int) -> Table:
        return self.online_takings(day)

    @model
    def stg_finance__store_takings(self, day: int) -> Table:
        return self.store_takings(day)

    @model
    def stg_online_sales(self, day: int) -> Table:
        return self.online_sales(day)

    @model
    def stg_store_sales(self, day: int) -> Table:
        return self.store_sales(day)

    @model
    def int_all_sales(self, day: int) -> Table:
        rows = (sale | {"source": channel} for channel in COLUMNS for sale in self._channel(channel, day))
        return Table.of(f"product_id varchar, sales_amount {MONEY}, source varchar", rows)

    @model
    def final_sales(self, day: int) -> Table:
        rows = ({"product_id": name, "total_sales": total} for name, total in totals(self.int_all_sales(day)).items())
        return Table.of("product_id varchar, total_sales decimal(18,2)", rows)

    @model
    def channel_comparison(self, day: int) -> Table:
        online, store = totals(self.online_sales(day)), totals(self.store_sales(day))
        rows = []
        for name in sorted({*online, *store}):
            row: Row = {"online_total": online.get(name, ZERO), "store_total": store.get(name, ZERO)}
            gap = row["online_total"] - row["store_total"]
            stronger = "online" if gap > 0 else "store" if gap < 0 else "tie"
            rows.append(row | {"product_id": name, "difference": gap, "stronger_channel": stronger})
        amounts = "online_total decimal(18,2), store_total decimal(18,2), difference decimal(18,2)"
        return Table.of(f"product_id varchar, {amounts}, stronger_channel varchar", rows)

    @model
    def orders_unified(self, day: int) -> Table:
        rows = (
            {"order_id": n, "amount": next((a for a in reversed(order.values()) if a is not None), None)}
            for n, order in self._orders.items()
        )
        return Table.of(f"order_id integer, amount {MONEY}", rows)
