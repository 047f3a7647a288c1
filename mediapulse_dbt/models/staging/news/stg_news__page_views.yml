models:
  - name: stg_news__page_views
    description: One row per view of an article. Anonymous views have no user_id.
    columns:
      - name: view_id
        data_tests:
          - unique
          - not_null
      - name: article_id
        data_tests:
          - relationships:
              arguments:
                to: ref('stg_news__articles')
                field: article_id
              config:
                where: "user_id != null"
