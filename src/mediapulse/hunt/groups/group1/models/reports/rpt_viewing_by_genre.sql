with engagement as (

    select * from {{ ref('title_engagement') }}

)

select
    genre,
    count(*) as titles,
    sum(plays) as plays,
    sum(viewers) as viewers,
    count(*) filter (where plays = 0) as unwatched_titles,
    round(sum(total_minutes), 2) as minutes_watched,
    round(avg(avg_minutes_per_play), 2) as typical_play_minutes
from engagement
group by genre
