sources:
  - name: streaming
    description: StreamVault's own database, copied into the warehouse every morning.
    config:
      loaded_at_field: _loaded_at
      freshness:
        warn_after: {count: 26, period: hour}
        error_after: {count: 48, period: hour}
    tables:
      - name: content_catalog
        description: One row per title on offer.
        config:
          freshness: null
      - name: subscriptions
        description: One row per subscription, open or ended.
        config:
          freshness:
            warn_after: {count: 3, period: day}
            error_after: {count: 7, period: day}
      - name: watch_events
        identifier: playback_log_v2
        description: One row per time that somebody pressed play.
