models:
  - name: stg_ads__campaigns
    description: One row per campaign. A NULL budget means that it has no cap.
    columns:
      - name: campaign_id
        data_tests:
          - unique
          - not_null
