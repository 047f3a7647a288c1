with source as (

    select * from {{ source('streaming', 'watch_events') }}

)

select
    md5(concat_ws('-', user_id, event_id)) as watch_event_key,
    event_id,
    user_id,
    content_id,
    device_type,
    watched_at,
    watch_seconds
from source
