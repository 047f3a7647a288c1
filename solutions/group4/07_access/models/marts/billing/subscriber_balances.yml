models:
  - name: subscriber_balances
    description: One row per subscriber, with what they owe. Other teams may build on this.
    config:
      group: finance
      access: public
