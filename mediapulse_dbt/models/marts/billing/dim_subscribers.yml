models:
  - name: dim_subscribers
    description: One row per subscriber, without personal details.
    columns:
      - name: subscriber_id
        data_tests:
          - unique
          - not_null
