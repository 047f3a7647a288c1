snapshots:
  - name: snap_episodes
    description: The title and length under which each episode was on offer, and when.
    relation: ref('stg_podcasts__episodes')
    config:
      schema: snapshots
      strategy: check
      unique_key: episode_id
      check_cols: [title, duration_seconds]
      hard_deletes: invalidate
