{% set device_types = var('device_types', ['tv', 'mobile', 'web']) %}

with events as (

    select * from {{ ref('stg_streaming__watch_events') }}

)

select
    user_id,
    {% for device in device_types %}
        sum(case when device_type = '{{ device }}' then watch_seconds else 0 end) / 60 as {{ device }}_minutes,
    {% endfor %}
    sum(watch_seconds) / 60 as total_minutes
from events
group by user_id
