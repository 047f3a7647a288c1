models:
  - name: content_performance
    description: One row per article or podcast episode, with the audience that it has had so far.
    columns:
      - name: content_id
        description: The article_id or the episode_id. The two never collide.
        data_tests:
          - unique
          - not_null
      - name: platform
        description: Where it was published, `news` or `podcasts`.
        data_tests:
          - accepted_values:
              arguments:
                values: [news, podcasts]
      - name: title
        description: Its current title, which need not be unique.
      - name: category
        description: In lower case, and NULL if none was chosen. An episode has its show's.
      - name: category_group
        description: From the seed category_mapping, or `other` if the category is not in it.
      - name: published_at
        description: When it went live, in UTC. NULL for a draft.
      - name: plays
        description: "{{ doc('content_plays') }}"
      - name: unique_users
        description: The different signed-in users who played it. Anonymous views add none.
