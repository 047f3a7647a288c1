snapshots:
  - name: snap_articles
    description: Every version of an article that a daily run has seen.
    relation: ref('stg_news__articles')
    config:
      schema: snapshots
      strategy: timestamp
      unique_key: article_id
      updated_at: updated_at
