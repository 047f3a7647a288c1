models:
  - name: revenue_by_content
    description: What advertisers paid for each piece of content, and AdConnect's commission on it.
    columns:
      - name: campaign_id
        data_tests:
          - not_null
