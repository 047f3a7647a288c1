models:
  - name: stg_billing__invoices
    description: One row per real invoice. The amount is in dollars, before any discount.
    columns:
      - name: invoice_id
        data_tests:
          - unique
          - not_null
