models:
  - name: content_performance
    columns:
      - name: content_id
        data_tests:
          - unique
          - not_null
      - name: platform
        data_tests:
          - accepted_values:
              arguments:
                values: [news, podcasts]
