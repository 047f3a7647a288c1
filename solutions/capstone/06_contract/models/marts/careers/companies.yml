models:
  - name: companies
    description: One row per company with an open job. Published to the Careers app as analytics.companies.
    config:
      contract:
        enforced: true
    columns:
      - name: company
        data_type: varchar
      - name: open_jobs
        description: Replaced by vacancies. Remove it when the backend no longer reads it.
        data_type: integer
      - name: top_salary
        description: Replaced by top_salary_label. Remove it when the backend no longer reads it.
        data_type: integer
      - name: last_posted_at
        description: Remove it when the backend no longer reads it.
        data_type: timestamp
      - name: vacancies
        data_type: integer
      - name: top_salary_label
        data_type: varchar
      - name: remote_jobs
        data_type: integer
