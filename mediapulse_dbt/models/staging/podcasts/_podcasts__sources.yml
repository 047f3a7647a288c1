sources:
  - name: podcasts
    description: PodcastHub's catalogue and player, copied into the warehouse every day at noon.
    schema: podcasts
    tables:
      - name: shows
        description: One row per show.
      - name: episodes
        description: The episodes on offer today. Edits overwrite a row; withdrawn episodes vanish.
      - name: listens
        description: One row per time that somebody played an episode that is still on offer.
