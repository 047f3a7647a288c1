exposures:
  - name: collections_dashboard
    description: Who owes what, for the team that sends reminders.
    type: dashboard
    owner:
      name: Collections
      email: collections@example.com
    depends_on:
      - ref('subscriber_balances')
      - ref('monthly_billings')
