models:
  - name: stg_podcasts__episodes
    description: One row per episode that is on offer today.
    columns:
      - name: episode_id
        data_tests:
          - unique
          - not_null
