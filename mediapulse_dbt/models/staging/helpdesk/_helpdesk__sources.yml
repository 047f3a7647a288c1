sources:
  - name: helpdesk
    description: StreamVault's help desk, copied into the warehouse every morning.
    tables:
      - name: exit_surveys
        description: One row per cancelled subscription, with the answers as they were typed.
      - name: refunds
        description: One row per refund request. Amounts are in cents.
