models:
  - name: stg_podcasts__episodes
    description: One row per episode that is on offer today.
    columns:
      - name: episode_id
        data_tests:
          - unique
          - not_null
      - name: show_id
        data_tests:
          - relationships:
              arguments:
                to: ref('stg_podcasts__shows')
                field: show_id
