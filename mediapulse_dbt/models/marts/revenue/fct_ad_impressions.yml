models:
  - name: fct_ad_impressions
    description: Every slot's daily impressions and clicks, for the dashboards.
    columns:
      - name: impression_id
        data_tests:
          - not_null
