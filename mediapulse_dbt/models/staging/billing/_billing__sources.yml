sources:
  - name: billing
    description: The billing system and the help desk, copied into the warehouse every day at noon.
    schema: billing
    tables:
      - name: subscribers
        description: One row per subscriber. Holds names and email addresses.
      - name: invoices
        description: One row per invoice, the billing team's own trials included. Amounts are in cents.
      - name: refunds
        description: One row per refund. An invoice can have several. Amounts are in cents.
      - name: tickets
        description: One row per request for help, with the address as its writer typed it.
