# dbt finds this file when you run it from this folder. The path is relative to where you run it, too.
mediapulse:
  target: dev
  outputs:
    dev: &warehouse
      type: duckdb
      path: ../data/mediapulse.duckdb
      schema: main
      threads: 1
      # Let go of the file after each command, so that notebooks and `mediapulse sql` can open it.
      keep_open: false
      settings:
        TimeZone: UTC
      plugins:
        # Loads data/raw/ the first time the warehouse is opened.
        - module: mediapulse.dbt_bridge.first_use
    prod:
      <<: *warehouse
      schema: prod
