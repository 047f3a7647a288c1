models:
  - name: stg_streaming__subscriptions
    description: One row per subscription. An open one has no ended_at.
    columns:
      - name: subscription_id
        data_tests:
          - unique
          - not_null
      - name: plan
        data_tests:
          - accepted_values:
              arguments:
                values: [basic, standard, premium]
