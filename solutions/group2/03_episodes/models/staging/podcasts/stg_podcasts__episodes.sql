with source as (

    select * from {{ source('podcasts', 'episodes') }}

)

select
    episode_id,
    show_id,
    title,
    cast(regexp_extract(episode_code, 'S([0-9]+)', 1) as integer) as season_number,
    cast(regexp_extract(episode_code, 'E([0-9]+)', 1) as integer) as episode_number,
    duration_seconds,
    published_at
from source
