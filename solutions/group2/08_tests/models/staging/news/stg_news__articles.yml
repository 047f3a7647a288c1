models:
  - name: stg_news__articles
    description: One row per article, as it stands now.
    columns:
      - name: article_id
        data_tests:
          - unique
          - not_null
      - name: status
        data_tests:
          - accepted_values:
              arguments:
                values: [draft, published, archived]
      - name: author_id
        data_tests:
          - relationships:
              arguments:
                to: ref('stg_news__authors')
                field: author_id
