name: mediapulse
version: "1.0.0"
profile: mediapulse

clean-targets: [target]

flags:
  send_anonymous_usage_stats: false

models:
  mediapulse:
    staging:
      +materialized: view
    marts:
      +materialized: table
      billing:
        +schema: finance
