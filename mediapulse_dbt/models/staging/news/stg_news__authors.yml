models:
  - name: stg_news__authors
    description: One row per author on the staff, whether or not they have written anything.
    columns:
      - name: author_id
        data_tests:
          - unique
          - not_null
