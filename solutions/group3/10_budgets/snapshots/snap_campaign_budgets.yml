snapshots:
  - name: snap_campaign_budgets
    description: The budget that each campaign had, and when.
    relation: ref('stg_ads__campaigns')
    config:
      schema: snapshots
      strategy: check
      unique_key: campaign_id
      check_cols: [budget_dollars]
