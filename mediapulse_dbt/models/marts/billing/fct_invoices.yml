models:
  - name: fct_invoices
    description: One row per invoice. The accounting system imports this every night.
    columns:
      - name: invoice_id
        data_type: varchar
      - name: amount_due
        description: In dollars, after the discount.
