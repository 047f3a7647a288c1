with episodes as (

    select * from {{ ref('episode_revisions') }}

),

shows as (

    select * from {{ ref('stg_podcasts__shows') }}

)

select
    shows.show_name,
    count(*) filter (where episodes.is_on_offer) as episodes_on_offer,
    sum(episodes.versions) as versions,
    sum(episodes.duration_seconds) as seconds_on_offer
from episodes
inner join shows on episodes.show_id = shows.show_id
group by shows.show_name
