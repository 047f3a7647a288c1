models:
  - name: jobs
    description: One row per open job. Published to the Careers app as analytics.jobs.
    columns:
      - name: job_id
        data_tests:
          - unique
          - not_null
      - name: title
        data_tests:
          - not_null
