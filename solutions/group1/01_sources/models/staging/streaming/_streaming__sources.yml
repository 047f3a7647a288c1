sources:
  - name: streaming
    description: StreamVault's own database, copied into the warehouse every morning.
    tables:
      - name: content_catalog
        description: One row per title on offer.
      - name: subscriptions
        description: One row per subscription, open or ended.
      - name: watch_events
        identifier: playback_log_v2
        description: One row per time that somebody pressed play.
