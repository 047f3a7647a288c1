models:
  - name: dim_subscribers
    description: One row per subscriber, without personal details.
    latest_version: 2
    columns:
      - name: subscriber_id
        data_tests:
          - unique
          - not_null
    versions:
      - v: 1
        defined_in: dim_subscribers
        config:
          # A spreadsheet outside dbt reads this table by name.
          alias: dim_subscribers
      - v: 2
