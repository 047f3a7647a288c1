models:
  - name: channel_comparison
    description: One row per product, with its takings online and in the stores side by side.
    columns:
      - name: product_id
        data_tests:
          - unique
          - not_null
