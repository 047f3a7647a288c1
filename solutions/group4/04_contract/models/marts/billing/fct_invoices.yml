models:
  - name: fct_invoices
    description: One row per invoice. The accounting system imports this every night.
    config:
      contract:
        enforced: true
    columns:
      - name: invoice_id
        data_type: varchar
        constraints:
          - type: not_null
          - type: primary_key
      - name: subscriber_id
        data_type: varchar
        constraints:
          - type: not_null
      - name: issued_on
        data_type: date
        constraints:
          - type: not_null
      - name: paid_on
        data_type: date
      - name: amount_due
        description: In dollars, after the discount.
        data_type: decimal(10, 2)
        constraints:
          - type: not_null
          - type: check
            expression: amount_due >= 0
