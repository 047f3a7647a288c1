sources:
  - name: careers
    description: What the Careers pipeline lands every day at noon. Rows are only ever added.
    schema: careers
    tables:
      - name: bylines_postings
        description: Postings from the Bylines job board, as JSON, exactly as its API sent them.
      - name: greenroom_postings
        description: Postings from the Greenroom job board, as JSON, exactly as its API sent them.
      - name: app_events
        description: What visitors did in the Careers app, brought back from its database.
