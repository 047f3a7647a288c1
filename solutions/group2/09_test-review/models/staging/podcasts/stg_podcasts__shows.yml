models:
  - name: stg_podcasts__shows
    description: One row per podcast show.
    columns:
      - name: show_id
        data_tests:
          - unique
          - not_null
