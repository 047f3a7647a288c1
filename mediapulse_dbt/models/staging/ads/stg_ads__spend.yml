models:
  - name: stg_ads__spend
    description: What each campaign cost on each day, before and after the platform's fee.
    columns:
      - name: campaign_id
        data_tests:
          - not_null
      - name: spend_date
        data_tests:
          - not_null
