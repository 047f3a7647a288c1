seeds:
  - name: region_codes
    description: The regions of the distribution department, with the codes printed on its invoices.
