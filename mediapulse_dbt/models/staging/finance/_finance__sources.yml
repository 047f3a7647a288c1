sources:
  - name: finance
    description: The finance team's daily summaries of the shop's sales, after refunds.
    schema: raw
    tables:
      - name: online_takings
        description: One row per product and day on which the web shop sold it.
      - name: store_takings
        description: One row per product and day on which a store sold it.
