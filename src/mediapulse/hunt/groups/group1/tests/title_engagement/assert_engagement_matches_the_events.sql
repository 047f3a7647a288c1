-- Every title has a row, with the plays, viewers and minutes of its events, and an average only if it has plays.

with recounted as (

    select
        titles.content_id,
        count(events.user_id) as plays,
        count(distinct events.user_id) as viewers,
        coalesce(sum(events.watch_seconds), 0) / 60 as minutes
    from {{ ref('stg_streaming__content_catalog') }} as titles
    left join {{ ref('stg_streaming__watch_events') }} as events on titles.content_id = events.content_id
    group by titles.content_id

)

select recounted.content_id
from recounted
left join {{ ref('title_engagement') }} as mart on recounted.content_id = mart.content_id
where
    mart.plays is distinct from recounted.plays
    or mart.viewers != recounted.viewers
    or abs(mart.total_minutes - recounted.minutes) > 0.01
    or (mart.avg_minutes_per_play is null) != (recounted.plays = 0)
