models:
  - name: daily_billings
    description: One row per day, from the first invoice to the last.
    columns:
      - name: issued_on
        data_tests:
          - unique
          - not_null
          - pulse_utils.no_missing_days
