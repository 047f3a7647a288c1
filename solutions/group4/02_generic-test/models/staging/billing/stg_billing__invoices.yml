models:
  - name: stg_billing__invoices
    description: One row per real invoice. The amount is in dollars, before any discount.
    columns:
      - name: invoice_id
        data_tests:
          - unique
          - not_null
      - name: discount_pct
        data_tests:
          - within_range:
              arguments:
                min_value: 0
                max_value: 100
      - name: amount
        data_tests:
          - within_range:
              arguments:
                min_value: 0
