-- Each user has one row, whose minutes on TV are those of the events, and 0 if there are none.

with recounted as (

    select
        user_id,
        coalesce(sum(watch_seconds) filter (where device_type = 'tv'), 0) / 60 as tv_minutes
    from {{ ref('stg_streaming__watch_events') }}
    group by user_id

)

select recounted.user_id
from recounted
left join {{ ref('minutes_by_device') }} as mart on recounted.user_id = mart.user_id
where mart.tv_minutes is null or abs(mart.tv_minutes - recounted.tv_minutes) > 0.01
