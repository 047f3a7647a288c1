with titles as (

    select * from {{ ref('stg_streaming__content_catalog') }}

),

events as (

    select * from {{ ref('stg_streaming__watch_events') }}

),

per_title as (

    select
        content_id,
        count(*) as plays,
        count(distinct user_id) as viewers,
        sum(watch_seconds) / 60 as total_minutes,
        avg(watch_seconds) / 60 as avg_minutes_per_play
    from events
    group by content_id

)

select
    titles.content_id,
    titles.title,
    titles.genre,
    coalesce(per_title.plays, 0) as plays,
    coalesce(per_title.viewers, 0) as viewers,
    coalesce(per_title.total_minutes, 0) as total_minutes,
    per_title.avg_minutes_per_play
from titles
left join per_title on titles.content_id = per_title.content_id
