with episodes as (

    select * from {{ ref('stg_podcasts__episodes') }}

)

select
    show_id,
    season_number,
    max(episode_number) as highest_episode
from episodes
group by show_id, season_number
