with source as (

    select * from streaming.playback_log_v2

)

select
    event_id as watch_event_key,
    event_id,
    user_id,
    content_id,
    device_type,
    watched_at,
    watch_seconds
from source
