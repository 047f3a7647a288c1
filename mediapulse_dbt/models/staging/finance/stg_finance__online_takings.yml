models:
  - name: stg_finance__online_takings
    description: One row per product and day on which the web shop sold it.
