models:
  - name: stg_careers__app_events
    description: One row per time that a visitor viewed, saved or applied for a job.
    columns:
      - name: event_id
        data_tests:
          - unique
          - not_null
