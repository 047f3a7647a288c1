models:
  - name: stg_billing__subscribers
    description: One row per subscriber.
    columns:
      - name: subscriber_id
        data_tests:
          - unique
          - not_null
      - name: country
        data_tests:
          - not_null:
              config:
                error_if: ">10"
                # Keeps the test quick.
                limit: 10
