sources:
  - name: news
    description: NewsNow's publishing system, copied into the warehouse every day at noon.
    schema: news
    tables:
      - name: articles
        description: Articles, as the publishing system exports them.
      - name: authors
        description: One row per author on the staff.
      - name: page_views
        description: One row per time that somebody opened an article.
