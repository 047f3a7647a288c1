with titles as (

    select * from {{ ref('stg_streaming__content_catalog') }}

),

events as (

    select * from {{ ref('stg_streaming__watch_events') }}

),

per_viewer as (

    select
        content_id,
        user_id,
        count(*) as plays,
        sum(watch_seconds) / 60 as total_minutes,
        avg(watch_seconds) / 60 as avg_minutes
    from events
    group by content_id, user_id

)

select
    titles.content_id,
    titles.title,
    titles.genre,
    sum(per_viewer.plays) as plays,
    count(*) as viewers,
    sum(per_viewer.total_minutes) as total_minutes,
    avg(per_viewer.avg_minutes) as avg_minutes_per_play
from titles
inner join per_viewer on titles.content_id = per_viewer.content_id
group by titles.content_id, titles.title, titles.genre
