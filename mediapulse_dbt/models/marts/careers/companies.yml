models:
  - name: companies
    description: One row per company with an open job. Published to the Careers app as analytics.companies.
    columns:
      - name: company
        data_type: varchar
      - name: vacancies
        data_type: integer
      - name: top_salary
        data_type: varchar
      - name: remote_jobs
        data_type: integer
