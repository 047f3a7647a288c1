seeds:
  - name: region_codes
    description: The regions of the distribution department, with the codes printed on its invoices.
    config:
      column_types:
        region_code: varchar
