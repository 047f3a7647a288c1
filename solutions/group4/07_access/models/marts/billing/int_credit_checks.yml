models:
  - name: int_credit_checks
    description: Finance's working model, with one row per subscriber. It changes without notice.
    config:
      group: finance
      access: private
