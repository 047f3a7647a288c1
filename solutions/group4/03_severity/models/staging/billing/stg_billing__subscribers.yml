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
                # The old form did not ask for a country.
                where: "signed_up_on >= date '2025-01-01'"
                warn_if: ">2"
                error_if: ">10"
                store_failures: true
