models:
  - name: stg_streaming__watch_events
    description: One row per time that somebody pressed play.
    columns:
      - name: watch_event_key
        data_tests:
          - unique
          - not_null
      - name: content_id
        data_tests:
          - not_null
          - relationships:
              arguments:
                to: ref('stg_streaming__content_catalog')
                field: content_id
      - name: user_id
        data_tests:
          - relationships:
              arguments:
                to: ref('stg_streaming__subscriptions')
                field: user_id
