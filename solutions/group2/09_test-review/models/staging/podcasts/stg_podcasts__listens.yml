models:
  - name: stg_podcasts__listens
    description: One row per listen to an episode.
    columns:
      - name: listen_id
        data_tests:
          - unique
          - not_null
