-- Returns the events that last longer than their title. A live show has no runtime, and so no limit.
with titles as (

    select * from {{ ref('stg_streaming__content_catalog') }}

),

events as (

    select * from {{ ref('stg_streaming__watch_events') }}

)

select
    events.watch_event_key,
    events.content_id,
    events.watch_seconds,
    titles.runtime_minutes
from events
inner join titles on events.content_id = titles.content_id
where events.watch_seconds > titles.runtime_minutes * 60
