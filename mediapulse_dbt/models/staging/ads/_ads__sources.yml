sources:
  - name: ads
    description: AdConnect's booking system, billing system and ad server, copied into the warehouse every day at noon.
    schema: ads
    tables:
      - name: campaigns
        description: One row per campaign, as it is booked today.
      - name: spend
        description: The billing system's statements of what each campaign cost on a day.
      - name: impressions
        description: The ad server's daily counts for each slot in which a campaign ran.
