{{ config(materialized='incremental', unique_key=['job_id', 'event_date']) }}

with events as (

    select
        *,
        cast(occurred_at as date) as event_date
    from {{ ref('stg_careers__app_events') }}

),

touched as (

    select distinct
        job_id,
        event_date
    from events
    {% if is_incremental() %}
        where loaded_at > (select coalesce(max(built.last_loaded_at), '1900-01-01') from {{ this }} as built)
    {% endif %}

)

select
    events.job_id,
    events.event_date,
    count(*) filter (where events.event_type = 'view') as views,
    count(*) filter (where events.event_type = 'apply') as applications,
    count(distinct events.user_id) as visitors,
    max(events.loaded_at) as last_loaded_at
from events
inner join touched on events.job_id = touched.job_id and events.event_date = touched.event_date
group by events.job_id, events.event_date
