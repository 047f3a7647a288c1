models:
  - name: stg_streaming__content_catalog
    description: One row per title, with its genre cleaned.
    columns:
      - name: content_id
        data_tests:
          - unique
          - not_null
      - name: content_type
        data_tests:
          - accepted_values:
              arguments:
                values: [film, episode, short, live]
