models:
  - name: stg_finance__store_takings
    description: One row per product and day on which a store sold it.
