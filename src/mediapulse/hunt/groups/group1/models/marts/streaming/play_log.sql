with events as (

    select * from {{ ref('stg_streaming__watch_events') }}

)

select
    watch_event_key,
    min(device_type) as device_type,
    min(watched_at) as watched_at
from events
group by watch_event_key
