models:
  - name: stg_ads__impressions
    description: How often a campaign was shown and clicked in one slot on one day.
    config:
      event_time: impression_date
    columns:
      - name: impression_id
        data_tests:
          - not_null
