with seasons as (

    select * from {{ ref('show_seasons') }}

),

shows as (

    select * from {{ ref('stg_podcasts__shows') }}

)

select
    shows.show_name,
    max(seasons.season_number) as latest_season,
    max(seasons.highest_episode) as highest_episode
from seasons
inner join shows on seasons.show_id = shows.show_id
group by shows.show_name
