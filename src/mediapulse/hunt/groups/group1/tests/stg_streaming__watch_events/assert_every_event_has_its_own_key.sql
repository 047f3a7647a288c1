-- There are as many different keys as the source has events.

select count(distinct watch_event_key) as event_keys
from {{ ref('stg_streaming__watch_events') }}
having count(distinct watch_event_key) != (select count(*) from {{ source('streaming', 'watch_events') }})
